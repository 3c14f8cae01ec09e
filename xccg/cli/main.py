"""The `xccg` command. Subcommands import JAX only when they run, so `--help` is instant."""

import argparse
import contextlib
import gc
import importlib
import io
import logging
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from xccg.errors import XccgError

# Each is a module here, with a docstring, `add_arguments(parser)` and `run(args)`.
COMMANDS = ("parse", "tag", "entail", "train", "evaluate", "convert", "data", "check")
INTERRUPTED, BROKEN_PIPE = 130, 141
MAX_WARNINGS = 20


class _Capped(logging.Filter):
    """Lets through the first `MAX_WARNINGS` warnings of each kind."""

    def __init__(self) -> None:
        super().__init__()
        self._counts: Counter[tuple[str, int]] = Counter()

    def filter(self, record: logging.LogRecord) -> bool:
        kind = record.pathname, record.lineno
        self._counts[kind] += record.levelno == logging.WARNING
        return self._counts[kind] <= MAX_WARNINGS

    def note_hidden(self) -> None:
        if hidden := sum(max(count - MAX_WARNINGS, 0) for count in self._counts.values()):
            print(f"{hidden} more such warnings are not shown", file=sys.stderr)


@contextlib.contextmanager
def _messages(shown: int) -> Iterator[_Capped]:
    """Sends the package's log to standard error, and leaves it as it was afterwards."""
    log, handler, cap = logging.getLogger("xccg"), logging.StreamHandler(sys.stderr), _Capped()
    handler.addFilter(cap)
    handlers, propagate, level = log.handlers, log.propagate, log.level
    log.handlers, log.propagate = [handler], False
    log.setLevel(shown)
    try:
        yield cap
    finally:
        log.handlers, log.propagate = handlers, propagate
        log.setLevel(level)


def guarded(job: Callable[[], object], level: int = logging.INFO) -> int:
    """Runs a job with messages on standard error, and turns how it ended into an exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        if isinstance(sys.stdout.buffer, io.FileIO):  # Unbuffered, it would ignore a short write.
            sys.stdout = open(sys.stdout.fileno(), "w", 1, closefd=False)  # noqa: SIM115
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    try:
        try:
            with _messages(level) as cap:
                job()
        finally:
            _flush()
    except BrokenPipeError:
        return BROKEN_PIPE
    except KeyboardInterrupt:
        return INTERRUPTED
    except (XccgError, OSError) as error:
        cap.note_hidden()
        print(f"xccg: error: {error}", file=sys.stderr)
        return getattr(error, "status", 1)
    cap.note_hidden()
    return 0


def _flush() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # Python flushes standard output once more on exit, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _run(argv: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="xccg",
        description=(
            "Parse text with CCG or constituency parsers, and train and score such parsers."
        ),
    )
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    # A command starts sooner without the imports of the others.
    for name in argv[:1] if argv and argv[0] in COMMANDS else COMMANDS:
        module = importlib.import_module(f"xccg.cli.{name}")
        subparser = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(subparser)
        subparser.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    args.run(args)


def main(argv: Sequence[str] | None = None) -> int:
    gc.set_threshold(50_000)  # Or importing JAX spends a tenth of its time in collections.
    status = guarded(lambda: _run(sys.argv[1:] if argv is None else argv))
    if argv is None and status in (INTERRUPTED, BROKEN_PIPE):
        os._exit(status)  # An ordinary exit would wait for the threads that are still parsing.
    return status
