"""The CCG system: its config, stages, parser and parses, with a folder for each of its designs."""
