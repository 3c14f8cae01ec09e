"""`xccg evaluate` as an absl script, which also takes flags such as --flagfile and --verbosity."""

from xccg.cli import evaluate
from xccg.cli.scripts import run_command

if __name__ == "__main__":
    run_command(evaluate)
