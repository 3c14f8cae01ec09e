"""One JSON object on a line for each sentence.

The derivation is a flat list of nodes, so that no reader meets a nesting limit on a deep tree.
"""

import functools
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from xccg.errors import InputError
from xccg.formats.auto import read_category
from xccg.formats.escaping import field, json_text
from xccg.formats.textfile import place, read_lines
from xccg.grammar.coindexation import Conventions
from xccg.grammar.combinators import classify, head_child
from xccg.grammar.dependencies import extract_from_steps
from xccg.grammar.derivation import Derivation, Leaf, Node, Sentence, Unparsed, leaves
from xccg.grammar.steps import FlatSentence, Step, for_each_step

Record = dict[str, Any]
CONFIDENCE_DIGITS = 4


def names(name: str, record: str | int | None) -> Record:
    """The keys that say which sentence an object is about."""
    return {"id": name} if record is None else {"id": name, "record": record}


_quoted = functools.lru_cache(maxsize=1 << 16)(json_text)


@for_each_step
def _node(step: Step) -> tuple[str, str]:
    """The text of a node before its span, and after its children."""
    rule, ending = (step.category, *step.children), ""
    if step.children:
        ending = f', "rule": {json_text(classify(*rule).name)}, "head": {head_child(*rule)}'
    return f'{{"category": {json_text(step.category.text)}, "span": ', ending + "}"


@for_each_step
def _token(step: Step, word: str, pos: str) -> str:
    """The text of a token, up to its offsets."""
    return json_text({"word": word, "pos": pos, "category": step.category.text})[:-1]


def _confidence(probability: float | None) -> str:
    if probability is None or not math.isfinite(probability):
        return ""
    return f', "confidence": {round(probability, CONFIDENCE_DIGITS)}'


def format_json(sentence: FlatSentence, conventions: Conventions) -> str:
    """Writes a `sentence`, with its dependencies under these `conventions`.

    Words count from 0, and every span excludes its end. Building the objects for `json.dumps` would
    take longer than parsing does, so the text is put together here.
    """
    flat, score, confidences = sentence.flat, sentence.score, sentence.confidences
    offsets = [f', "start": {start}, "end": {end}' for start, end in sentence.offsets or ()]
    places = zip(flat.tokens, offsets or [""] * len(flat.tokens), strict=True)
    tokens = [f"{_token(*token)}{where}}}" for token, where in places]
    nodes = []  # Children come before their parent, which names them by their places in the list.
    for step, (start, end, children) in flat.spanned():
        opening, ending = _node(step)
        nodes.append(f'{opening}[{start}, {end}], "children": {children}{ending}')
    dependencies = [
        f'{{"predicate": {predicate}, "category": {_quoted(category.text)}, "slot": {slot}, '
        f'"argument": {argument}, "rule": {rule}'
        f"{_confidence(confidences.get((predicate, slot, argument))) if confidences else ''}}}"
        for predicate, category, slot, argument, rule in sentence.dependencies
        or extract_from_steps(flat.steps, flat.words, conventions)
    ]
    record = names(sentence.id, sentence.record) | {
        "score": score if score is not None and math.isfinite(score) else None,
        "complete": sentence.complete,
    }
    return (
        f"{json_text(record)[:-1]}{_confidence(sentence.confidence)}, "
        f'"tokens": [{", ".join(tokens)}], "derivation": [{", ".join(nodes)}], '
        f'"dependencies": [{", ".join(dependencies)}]}}\n'
    )


def unparsed_json(name: str, reason: str, record: str | int | None = None) -> str:
    """A record with every key of a parse, so that a reader of those needs no special case."""
    keys = names(name, record) | {"score": None, "complete": False, "error": reason}
    return json_text(keys | {"tokens": [], "derivation": [], "dependencies": []}) + "\n"


def _derivation(nodes: Any, tokens: Any) -> Derivation:
    unused: dict[int, Derivation] = {}
    for index, node in enumerate(nodes):
        match node:
            case {"category": str(text), "children": [], "span": [int(start), _]}:
                word, pos = tokens[start]["word"], tokens[start]["pos"]
                if not (isinstance(word, str) and isinstance(pos, str)):
                    raise ValueError(f"the word or the tag of token {start} is not a string")
                unused[index] = Leaf(read_category(text), word, pos)
            case {"category": str(text), "children": [int()] | [int(), int()] as children}:
                unused[index] = Node(read_category(text), tuple(map(unused.pop, children)))
            case _:
                raise ValueError(f"node {index} needs a category, and up to two children by index")
    if len(unused) != 1 or len(leaves(root := unused.popitem()[1])) != len(tokens):
        raise ValueError("the nodes do not form one tree over the tokens")
    return root


def _probability(value: Any) -> float:
    if not 0 <= float(value) <= 1:
        raise ValueError(f"a confidence must be from 0 to 1, not {value}")
    return float(value)


def _entry(record: Any) -> Sentence | Unparsed:
    """Raises whatever a record of another shape leads to."""
    name, tokens, score = field(str(record["id"])), record["tokens"], record.get("score")
    source = record.get("record")
    source = source if source is None or isinstance(source, int) else str(source)
    if "error" in record:
        return Unparsed(name, str(record["error"]), source)
    root = _derivation(record["derivation"], tokens)
    score = float(score) if score is not None and math.isfinite(float(score)) else None
    offsets = [(int(t["start"]), int(t["end"])) for t in tokens] if "start" in tokens[0] else None
    confidences = {
        (d["predicate"], d["slot"], d["argument"]): _probability(d["confidence"])
        for d in record.get("dependencies") or ()
        if "confidence" in d
    }
    confidence = _probability(record["confidence"]) if "confidence" in record else None
    sentence = Sentence(name, root, score, offsets, source, False, confidence, confidences or None)
    return sentence._replace(wrong_root=record.get("complete") is False and sentence.complete)


def read_json(path: str | Path) -> Iterator[Sentence | Unparsed]:
    """Reads what `format_json` and `unparsed_json` write."""
    for number, line in read_lines(path):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            entry = _entry(json.loads(line))
        except json.JSONDecodeError as error:
            cause = f"malformed JSON: {error.msg} (column {error.colno})"
            raise InputError(place(path, number), cause) from None
        except KeyError as error:
            raise InputError(place(path, number), f"not a parse: {error} is missing") from None
        except (IndexError, TypeError, ValueError, OverflowError, RecursionError) as error:
            raise InputError(place(path, number), f"not a parse: {error}") from None
        yield entry
