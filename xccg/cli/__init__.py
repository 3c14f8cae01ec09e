"""The subcommands of `xccg`."""
