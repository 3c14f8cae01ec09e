"""The output formats, by the names that `--format` and `--to` take."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from xccg.formats.auto import format_auto
from xccg.formats.deps import format_deps
from xccg.formats.jsonl import format_json, unparsed_json
from xccg.grammar.coindexation import Conventions
from xccg.grammar.derivation import Sentence


class Format(NamedTuple):
    """A file is the header, the sentences with the separator between them, and the footer.

    Nothing is remembered between sentences, so output can be streamed, sharded and resumed.
    """

    write: Callable[[Sequence[Sentence], Conventions], str]
    """The text of one sentence, given its n-best list, which is not empty."""
    unparsed: Callable[[str, str], str]
    """The text that keeps the place of a sentence without a parse, given its id and the reason."""
    header: str = ""
    footer: str = ""
    separator: str = ""


def _each(
    write: Callable[[Sentence, Conventions], str],
) -> Callable[[Sequence[Sentence], Conventions], str]:
    return lambda parses, conventions: "".join(write(parse, conventions) for parse in parses)


WRITERS: dict[str, Callable[[Sentence, Conventions], str]] = {
    "auto": lambda sentence, _: format_auto(sentence),
    "deps": format_deps,
    "json": format_json,
}

FORMATS = {
    "auto": Format(_each(WRITERS["auto"]), lambda name, why: f"# ID={name} unparsed: {why}\n"),
    "deps": Format(_each(format_deps), lambda name, why: "\n"),
    "json": Format(_each(format_json), unparsed_json),
}
