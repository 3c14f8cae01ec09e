"""The output formats, by the names that `--format` and `--to` take."""

from collections.abc import Callable

from xccg.formats.auto import format_auto
from xccg.formats.deps import format_deps
from xccg.formats.jsonl import format_json
from xccg.grammar.coindexation import Conventions
from xccg.grammar.derivation import Sentence

WRITERS: dict[str, Callable[[Sentence, Conventions], str]] = {
    "auto": lambda sentence, _: format_auto(sentence),
    "deps": format_deps,
    "json": format_json,
}
"""Each gives the whole text of one sentence, with its final newline."""
