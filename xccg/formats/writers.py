"""The output formats, by the names that `--format` and `--to` take."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from xccg.formats import (
    auto,
    candc_xml,
    conllu,
    deps,
    formulas,
    jigg,
    jsonl,
    lambeq_json,
    parg,
    prolog,
)
from xccg.formats.drawing import latex, page, svg, text
from xccg.grammar.coindexation import Conventions
from xccg.grammar.derivation import Sentence
from xccg.grammar.steps import FlatSentence

T = TypeVar("T")
Writer = Callable[[Sequence[Sentence], Conventions], str]
FlatWriter = Callable[[Sequence[FlatSentence], Conventions], str]
Placeholder = Callable[[str, str, str | int | None], str]


class Format(NamedTuple):
    """A file is the header, the sentences with the separator between them, and the footer.

    Nothing is remembered between sentences, so output can be streamed, sharded and resumed.
    """

    write: Writer
    """The text of one sentence, given its n-best list, which is not empty."""
    unparsed: Placeholder
    """The text that keeps the place of a sentence without a parse, given an `Unparsed`'s fields."""
    header: str = ""
    footer: str = ""
    separator: str = ""
    assemble: Callable[[Iterable[str]], str] | None = None
    """Makes one file of all the lines, if that cannot be streamed: an image states its size."""
    has_ids: bool = True
    """Without ids, only order ties output to input, so a blank line of input keeps its place."""
    has_confidences: bool = False
    write_flat: FlatWriter | None = None
    """Does the work of `write`, if the format needs no tree."""

    def document(self, sentences: Iterable[str]) -> Iterator[str]:
        """The pieces of a whole file, given the text of each sentence."""
        if self.assemble:
            yield self.assemble(sentences)
            return
        yield self.header
        for index, sentence in enumerate(sentences):
            yield self.separator + sentence if index else sentence
        yield self.footer


def _flat(write: FlatWriter, unparsed: Placeholder, **others: Any) -> Format:
    def of_trees(parses: Sequence[Sentence], conventions: Conventions) -> str:
        return write(list(map(FlatSentence.of, parses)), conventions)

    return Format(of_trees, unparsed, write_flat=write, **others)


def _each(write: Callable[[T], str]) -> Callable[[Sequence[T], Conventions], str]:
    return lambda parses, _: "".join(map(write, parses))


def _each_with_dependencies(
    write: Callable[[T, Conventions], str],
) -> Callable[[Sequence[T], Conventions], str]:
    return lambda parses, conventions: "".join(write(parse, conventions) for parse in parses)


FORMATS: dict[str, Format] = {
    "auto": Format(_each(auto.format_auto), auto.unparsed_auto),
    "deps": Format(_each_with_dependencies(deps.format_deps), lambda *_: "\n", has_ids=False),
    "json": _flat(
        _each_with_dependencies(jsonl.format_json), jsonl.unparsed_json, has_confidences=True
    ),
    "parg": Format(_each_with_dependencies(parg.format_parg), parg.unparsed_parg),
    "tagged": Format(_each(deps.format_tagged), lambda *_: "\n", has_ids=False),
    "conllu": _flat(conllu.format_conllu, conllu.unparsed_conllu, has_confidences=True),
    "xml": Format(candc_xml.format_xml, candc_xml.unparsed_xml, candc_xml.HEADER, candc_xml.FOOTER),
    "jigg": Format(jigg.format_jigg, jigg.unparsed_jigg, jigg.HEADER, jigg.FOOTER),
    "prolog": _flat(_each(prolog.format_prolog), prolog.unparsed_prolog, header=prolog.HEADER),
    "lambeq": Format(_each(lambeq_json.format_lambeq), lambda *_: "null\n"),
    "text": Format(text.format_text, text.unparsed_text, separator="\n"),
    "svg": Format(svg.format_svg, svg.unparsed_svg, assemble=svg.stack_svg),
    "html": Format(page.format_html, page.unparsed_html, page.HEADER, page.FOOTER),
    "latex": Format(latex.format_latex, latex.unparsed_latex, latex.HEADER, latex.FOOTER),
    "logic": Format(formulas.format_logic, lambda *_: "\n", has_ids=False),
    "tptp": Format(formulas.format_tptp, formulas.unparsed_tptp),
    "smt": Format(formulas.format_smt, formulas.unparsed_smt, separator=formulas.RESET),
}
WITH_LOGIC = ("logic", "tptp", "smt", "html")
"""The formats whose `write` also takes a `lexicon`."""
