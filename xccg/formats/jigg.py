"""Jigg's XML, as ccg2lambda reads it: tokens, then a flat list of spans for each parse."""

import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from xccg.formats.auto import read_category
from xccg.formats.dialect import Malformed, read_node, with_variable, xml_rule_name
from xccg.formats.escaping import field, xml_text
from xccg.formats.noun_phrases import NOUN_CONJUNCT, with_coordinated_noun_phrases
from xccg.formats.xmlfile import DECLARATION, attribute, empty_tag, failure, score_of, start_tag
from xccg.grammar.derivation import (
    NO_POS,
    Derivation,
    Leaf,
    Sentence,
    Unparsed,
    glue,
)
from xccg.grammar.lemmas import candc_lemma
from xccg.grammar.steps import Flat, Step, Token, flatten, for_each_step

HEADER = DECLARATION + "<root>\n<document>\n<sentences>\n"
FOOTER = "</sentences>\n</document>\n</root>\n"
_DETERMINER = re.compile(r"\bNP/N\b")


@for_each_step
def _labels(step: Step) -> tuple[str, str]:
    """A span's category, and its rule if it has one.

    ccg2lambda's templates know a determiner only by `[nb]`, and a raised category by `[X]`.
    """
    text = _DETERMINER.sub("NP[nb]/N", with_variable(step.category).text)
    category = xml_text(re.sub(r"\[(\w+)\]", r"[\1=true]", text))
    return category, xml_rule_name(step) if step.arity else ""


@for_each_step
def _word(step: Step, word: str, pos: str) -> str:
    lemma = candc_lemma(Leaf(step.category, word, pos))
    return f'surf="{xml_text(word)}" base="{xml_text(lemma)}" pos="{xml_text(pos)}"'


def _tokens(sentence: Sentence, tokens: Sequence[Token], prefix: str) -> list[str]:
    offsets = [
        f' characterOffsetBegin="{begin}" characterOffsetEnd="{end}"'
        for begin, end in sentence.offsets or ()
    ]
    return [
        f'  <token id="{prefix}_{index}" {_word(*token)}{offsets[index] if offsets else ""}/>'
        for index, token in enumerate(tokens)
    ]


def _ccg(parse: Sentence, flat: Flat, prefix: str, rank: int) -> list[str]:
    if any(step.category.text == NOUN_CONJUNCT.text for step in flat.steps):
        flat = flatten(with_coordinated_noun_phrases(parse.derivation))
    name, spans = f"{prefix}_ccg{rank}", list[str]()
    for step, (begin, end, children) in flat.spanned():
        category, rule = _labels(step)
        if children:
            second = f" {name}_sp{children[1]}" if step.arity == 2 else ""
            parts = f'rule="{rule}" child="{name}_sp{children[0]}{second}"'
        else:
            parts = f'terminal="{prefix}_{begin}"'
        spans.append(
            f'  <span id="{name}_sp{len(spans)}" category="{category}" begin="{begin}" '
            f'end="{end}" {parts}/>'
        )
    spans[-1] = spans[-1].removesuffix("/>") + ' root="true"/>'
    start = start_tag("ccg", id=name, root=f"{name}_sp{len(spans) - 1}", score=parse.score)
    return [f" {start}", *reversed(spans), " </ccg>"]


def format_jigg(parses: Sequence[Sentence], _: object) -> str:
    """Writes the n-best list `parses` as one `sentence` element."""
    best, flats = parses[0], [flatten(parse.derivation) for parse in parses]
    prefix = "s" + re.sub(r"[^\w.-]", "_", best.id)  # Consumers paste ids into XPath queries.
    lines = [start_tag("sentence", id=best.id, record=best.record)]
    lines += [" <tokens>", *_tokens(best, flats[0].tokens, prefix), " </tokens>"]
    for rank, (parse, flat) in enumerate(zip(parses, flats, strict=True)):
        lines += _ccg(parse, flat, prefix, rank)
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
