"""`xccg train` as an absl script, which also takes flags such as --flagfile and --verbosity."""

from xccg.cli import train
from xccg.cli.scripts import run_command

if __name__ == "__main__":
    run_command(train)
