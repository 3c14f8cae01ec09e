"""The CVG system: its config, stages, parser and parses, under the names that `ccg/` has."""
