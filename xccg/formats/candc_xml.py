"""C&C's XML: nested `rule` elements over `lf` leaves, with depccg's numbering of n-best lists."""

import itertools
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from xccg.formats.auto import read_category
from xccg.formats.dialect import Malformed, read_node, with_variable, xml_rule_name
from xccg.formats.escaping import field
from xccg.formats.xmlfile import DECLARATION, attribute, empty_tag, failure, score_of, start_tag
from xccg.grammar.derivation import NO_POS, Derivation, Leaf, Sentence, Unparsed, tour
from xccg.grammar.lemmas import candc_lemma
from xccg.grammar.steps import Step, for_each_step, step_at

HEADER, FOOTER = DECLARATION + "<candc>\n", "</candc>\n"


@for_each_step
def _opening(step: Step) -> str:
    return start_tag("rule", type=xml_rule_name(step), cat=with_variable(step.category))


def _lines(derivation: Derivation) -> Iterator[str]:
    index = itertools.count()
    for depth, node, entering in tour(derivation):
        if isinstance(node, Leaf):
            cat = with_variable(node.category)
            word = {"word": node.word, "lemma": candc_lemma(node), "pos": node.pos}
            tag = empty_tag("lf", start=next(index), span=1, **word, chunk="O", entity="O", cat=cat)
        else:
            tag = _opening(step_at(node)) if entering else "</rule>"
        yield " " * (depth + 1) + tag


def format_xml(parses: Sequence[Sentence], _: object) -> str:
    lines = []
    for rank, parse in enumerate(parses, 1):
        ccg = start_tag("ccg", sentence=parse.id, id=rank, score=parse.score, record=parse.record)
        lines += [ccg, *_lines(parse.derivation), "</ccg>"]
    return "\n".join(lines) + "\n"


def unparsed_xml(name: str, reason: str, record: str | int | None = None) -> str:
    return empty_tag("failed", sentence=name, reason=reason, record=record) + "\n"


def read_ccg(element: Element, number: int) -> Sentence | Unparsed:
    """Reads a `ccg`, `failed` or `error` element, which is the file's `number`-th."""
    name = field(element.get("sentence") or str(number))
    if element.tag != "ccg":
        return failure(element, name)
    built: dict[Element, Derivation] = {}
    # In reverse document order, children come before their parent.
    for part in reversed([*element.iter()]):
        children = [built[child] for child in part if child in built]
        if part.tag == "lf":
            category = read_category(attribute(part, "cat"))
            built[part] = Leaf(category, attribute(part, "word"), part.get("pos", NO_POS))
        elif part.tag == "rule":
            built[part] = read_node(part.get("type", ""), attribute(part, "cat"), children)
    if len(children) != 1:
        raise Malformed(f"<ccg> holds {len(children)} trees")
    return Sentence(name, children[0], score_of(element), record=element.get("record"))
