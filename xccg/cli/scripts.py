"""Running the absl scripts of `launch/`, with the messages and exit statuses of a command."""

import logging
from collections.abc import Callable, Sequence
from types import ModuleType

from absl import app
from absl.flags import argparse_flags
from absl.logging import converter, get_verbosity

from xccg.cli.main import guarded


def _guarded(job: Callable[[], object]) -> int:
    level = converter.absl_to_standard(get_verbosity())
    logging.root.setLevel(logging.WARNING)  # --verbosity is not for JAX's own log.
    return guarded(job, level)


def run_script(main: Callable[[Sequence[str]], object], takes_arguments: bool = False) -> None:
    """Runs a script that defines its own absl flags.

    Args:
        main: Takes the script's name, and then the arguments that are not flags.
        takes_arguments: Whether such arguments are allowed.
    """

    def run(argv: Sequence[str]) -> int:
        if argv[1:] and not takes_arguments:
            raise app.UsageError(f"unexpected argument {argv[1]!r}")
        return _guarded(lambda: main(argv))

    app.run(run)


def run_command(command: ModuleType) -> None:
    """Runs a subcommand's module, such as `xccg.cli.train`, with absl's flags beside its own."""
    parser = argparse_flags.ArgumentParser(description=command.__doc__)
    command.add_arguments(parser)
    app.run(
        lambda args: _guarded(lambda: command.run(args)),
        flags_parser=lambda argv: parser.parse_args(argv[1:]),
    )
