"""SIGTERM, held back until training has saved its work."""

import signal
import threading
from typing import Self

from xccg.training.sharding import poll

TERMINATED = 128 + signal.SIGTERM


class Termination:
    """Within the block SIGTERM is only noted. On leaving it, every process then exits."""

    def __enter__(self) -> Self:
        self._received = False
        # Only the main thread may handle signals, and a program's own handler is left alone.
        in_main = threading.current_thread() is threading.main_thread()
        self._handling = in_main and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
        if self._handling:
            signal.signal(signal.SIGTERM, self._note)
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._handling:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if error is None and self.requested():
            raise SystemExit(TERMINATED)

    def _note(self, number: int, frame: object) -> None:
        self._received = True

    def requested(self) -> bool:
        """Whether any process has had the signal. All must ask at the same points."""
        return any(poll(self._received))
