"""The `xccg` command. Subcommands import JAX only when they run, so `--help` is instant."""

import argparse
import importlib
import io
import logging
import os
import sys
from collections.abc import Callable, Sequence

from xccg.errors import XccgError

# Each is a module here, with a docstring, `add_arguments(parser)` and `run(args)`.
COMMANDS = ("parse", "train", "evaluate", "convert", "data", "check")
INTERRUPTED, BROKEN_PIPE = 130, 141


def guarded(job: Callable[[], object]) -> int:
    """Runs a job with messages on standard error, and turns how it ended into an exit status."""
    log = logging.getLogger("xccg")
    log.handlers, log.propagate = [logging.StreamHandler(sys.stderr)], False
    log.setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        job()
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output once more on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE
    except KeyboardInterrupt:
        return INTERRUPTED
    except (XccgError, OSError) as error:
        print(f"xccg: error: {error}", file=sys.stderr)
        return 1
    return 0


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="xccg", description="Train, run and score parsers.")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in COMMANDS:
        module = importlib.import_module(f"xccg.cli.{name}")
        subparser = subparsers.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(subparser)
        subparser.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    return guarded(lambda: args.run(args))
