"""SIGTERM, held back until training has saved its work, in every thread that is training."""

import signal
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import Self, TypeVar

import jax

from xccg.training.sharding import poll

T = TypeVar("T")
TERMINATED = 128 + signal.SIGTERM
_MOST_THREADS = 8
_stop = threading.Event()


class Termination:
    """Within the block SIGTERM is only noted. On leaving it, every process then exits."""

    def __enter__(self) -> Self:
        # Only the main thread may handle signals, and a program's own handler is left alone.
        in_main = threading.current_thread() is threading.main_thread()
        self._handling = in_main and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
        if self._handling:
            signal.signal(signal.SIGTERM, lambda number, frame: _stop.set())
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if self._handling:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
        stopped = error is None and self.requested()
        if self._handling:
            _stop.clear()
        if stopped:
            raise SystemExit(TERMINATED)

    def requested(self) -> bool:
        """Whether any process has had the signal. All must ask at the same points."""
        return any(poll(_stop.is_set()))


def side_by_side(jobs: Sequence[Callable[[], T]]) -> list[T]:
    """Trains unrelated networks in threads, since one small network leaves cores idle.

    After SIGTERM, Ctrl-C or a fault, all save and stop. Several devices need their collective
    operations in one order, so they take the jobs in turn.
    """
    if jax.device_count() > 1:
        return [job() for job in jobs]
    with Termination(), ThreadPoolExecutor(_MOST_THREADS, "xccg-training") as pool:
        futures = [pool.submit(job) for job in jobs]
        try:
            wait(futures, return_when=FIRST_EXCEPTION)
        finally:
            if not all(future.done() for future in futures):
                _stop.set()
                pool.shutdown(cancel_futures=True)
                _stop.clear()
        for future in futures:  # A fault goes before the exits that it caused.
            if not future.cancelled() and isinstance(future.exception(), Exception):
                future.result()
        return [future.result() for future in futures]
