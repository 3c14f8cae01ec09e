"""Jigg's XML, as ccg2lambda reads it: tokens, then a flat list of spans for each parse."""

import functools
import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from xccg.formats.auto import read_category
from xccg.formats.dialect import Malformed, read_node, with_variable, xml_rule_name
from xccg.formats.escaping import field
from xccg.formats.noun_phrases import with_coordinated_noun_phrases
from xccg.formats.xmlfile import DECLARATION, attribute, empty_tag, failure, score_of, start_tag
from xccg.grammar.category import Category
from xccg.grammar.derivation import (
    NO_POS,
    Derivation,
    Leaf,
    Sentence,
    Unparsed,
    glue,
    leaves,
    spanned,
)
from xccg.grammar.lemmas import candc_lemma

HEADER = DECLARATION + "<root>\n<document>\n<sentences>\n"
FOOTER = "</sentences>\n</document>\n</root>\n"
_DETERMINER = re.compile(r"\bNP/N\b")


@functools.lru_cache(maxsize=1 << 14)
def _category(category: Category) -> str:
    """ccg2lambda's templates know a determiner only by `[nb]`, and a raised category by `[X]`."""
    text = _DETERMINER.sub("NP[nb]/N", with_variable(category).text)
    return re.sub(r"\[(\w+)\]", r"[\1=true]", text)


def _tokens(sentence: Sentence, prefix: str) -> Iterator[str]:
    for index, leaf in enumerate(leaves(sentence.derivation)):
        begin, end = sentence.offsets[index] if sentence.offsets else (None, None)
        word = {"surf": leaf.word, "base": candc_lemma(leaf), "pos": leaf.pos}
        offsets = {"characterOffsetBegin": begin, "characterOffsetEnd": end}
        yield "  " + empty_tag("token", id=f"{prefix}_{index}", **word, **offsets)


def _ccg(parse: Sentence, prefix: str, rank: int) -> list[str]:
    name = f"{prefix}_ccg{rank}"
    spans: list[dict[str, object]] = []
    for node, begin, end, children in spanned(with_coordinated_noun_phrases(parse.derivation)):
        span: dict[str, object] = {"id": f"{name}_sp{len(spans)}"}
        span.update(category=_category(node.category), begin=begin, end=end)
        if isinstance(node, Leaf):
            span.update(terminal=f"{prefix}_{begin}")
        else:
            span.update(rule=xml_rule_name(node))
            span.update(child=" ".join(f"{name}_sp{i}" for i in children))
        spans.append(span)
    spans[-1]["root"] = "true"
    start = start_tag("ccg", id=name, root=spans[-1]["id"], score=parse.score)
    return [f" {start}", *("  " + empty_tag("span", **span) for span in spans[::-1]), " </ccg>"]


def format_jigg(parses: Sequence[Sentence], _: object) -> str:
    best = parses[0]
    prefix = "s" + re.sub(r"[^\w.-]", "_", best.id)  # Consumers paste ids into XPath queries.
    lines = [start_tag("sentence", id=best.id, record=best.record)]
    lines += [" <tokens>", *_tokens(best, prefix), " </tokens>"]
    for rank, parse in enumerate(parses):
        lines += _ccg(parse, prefix, rank)
    return "\n".join([*lines, "</sentence>", ""])


def unparsed_jigg(name: str, reason: str, record: str | int | None = None) -> str:
    return empty_tag("sentence", id=name, reason=reason, record=record) + "\n"


def _derivation(ccg: Element, tokens: dict[str, Element]) -> Derivation:
    spans = {attribute(span, "id"): span for span in ccg.iter("span")}
    roots = attribute(ccg, "root").split() or [""]  # Jigg lists the fragments of a partial parse.
    order, pending = [], [*roots]
    while pending:
        # Taking each span out as it is reached stops a cycle.
        if (span := spans.pop(name := pending.pop(), None)) is None:
            raise Malformed(f"the span {name[:40]!r} is missing, or is used twice")
        order.append(span)
        pending += span.get("child", "").split()
    built: dict[str, Derivation] = {}
    for span in reversed(order):
        name = attribute(span, "id")
        category = re.sub(r"\[(\w+)=true\]", r"[\1]", attribute(span, "category"))
        if children := [built[child] for child in span.get("child", "").split()]:
            built[name] = read_node(span.get("rule", ""), category, children)
        elif (token := tokens.get(attribute(span, "terminal"))) is not None:
            word, pos = attribute(token, "surf"), token.get("pos", NO_POS)
            built[name] = Leaf(read_category(category), word, pos)
        else:
            raise Malformed(f"the token of the span {name[:40]!r} is missing")
    return glue(built[root] for root in roots)


def read_sentence(element: Element, number: int) -> list[Sentence | Unparsed]:
    """The parses in a `sentence` element, which is the file's `number`-th."""
    name, record = field(element.get("id") or str(number)), element.get("record")
    tokens = {attribute(token, "id"): token for token in element.iter("token")}
    parses: list[Sentence | Unparsed] = [
        Sentence(name, _derivation(ccg, tokens), score_of(ccg), record=record)
        for ccg in element.iter("ccg")
    ]
    return parses or [failure(element, name)]
