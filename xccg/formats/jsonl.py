"""One JSON object on a line for each sentence.

The derivation is a flat list of nodes, so that no reader meets a nesting limit on a deep tree.
"""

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
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Derivation, Leaf, Node, Sentence, Unparsed, leaves, spanned

Record = dict[str, Any]
CONFIDENCE_DIGITS = 4


def names(name: str, record: str | int | None) -> Record:
    """The keys that say which sentence an object is about."""
    return {"id": name} if record is None else {"id": name, "record": record}


def _tokens(sentence: Sentence) -> list[Record]:
    tokens: list[Record] = [
        {"word": leaf.word, "pos": leaf.pos, "category": leaf.category.text}
        for leaf in leaves(sentence.derivation)
    ]
    if sentence.offsets is not None:
        for token, (start, end) in zip(tokens, sentence.offsets, strict=True):
            token.update(start=start, end=end)
    return tokens


def _nodes(derivation: Derivation) -> Iterator[Record]:
    """Children come before their parent, which names them by their places in the list."""
    for node, start, end, children in spanned(derivation):
        rule = {"rule": node.rule.name, "head": node.head} if isinstance(node, Node) else {}
        yield {"category": node.category.text, "span": [start, end], "children": children, **rule}


def _confidence(probability: float | None) -> Record:
    return {} if probability is None else {"confidence": round(probability, CONFIDENCE_DIGITS)}


def format_json(sentence: Sentence, conventions: Conventions) -> str:
    """Words count from 0, and every span excludes its end."""
    score, confidences = sentence.score, sentence.confidences or {}
    record = names(sentence.id, sentence.record) | {
        "score": score if score is not None and math.isfinite(score) else None,
        "complete": sentence.complete,
        **_confidence(sentence.confidence),
        "tokens": _tokens(sentence),
        "derivation": list(_nodes(sentence.derivation)),
        "dependencies": [
            d._asdict()
            | {"category": d.category.text}
            | _confidence(confidences.get((d.predicate, d.slot, d.argument)))
            for d in sentence.dependencies or extract(sentence.derivation, conventions)
        ],
    }
    return json_text(record) + "\n"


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
