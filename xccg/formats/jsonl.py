"""One JSON object on a line for each sentence.

The derivation is a flat list of nodes, so that no reader meets a nesting limit on a deep tree.
"""

import json
import math
from typing import Any

from xccg.grammar.coindexation import Conventions
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Derivation, Leaf, Node, Sentence, fold, is_complete, leaves

Record = dict[str, Any]


def _tokens(sentence: Sentence) -> list[Record]:
    tokens: list[Record] = [
        {"word": leaf.word, "pos": leaf.pos, "category": leaf.category.text}
        for leaf in leaves(sentence.derivation)
    ]
    if sentence.offsets is not None:
        for token, (start, end) in zip(tokens, sentence.offsets, strict=True):
            token.update(start=start, end=end)
    return tokens


def _nodes(derivation: Derivation) -> list[Record]:
    """Children come before their parent, which names them by their places in the list."""
    nodes: list[Record] = []

    def leaf(index: int, leaf: Leaf) -> int:
        nodes.append({"category": leaf.category.text, "span": [index, index + 1], "children": []})
        return len(nodes) - 1

    def node(node: Node, children: list[int]) -> int:
        span = [nodes[children[0]]["span"][0], nodes[children[-1]]["span"][1]]
        record = {"category": node.category.text, "span": span, "children": children}
        nodes.append(record | {"rule": node.rule.name, "head": node.head})
        return len(nodes) - 1

    fold(derivation, leaf, node)
    return nodes


def format_json(sentence: Sentence, conventions: Conventions) -> str:
    """Words count from 0, and every span excludes its end."""
    score = sentence.score
    record = {
        "id": sentence.id,
        **({} if sentence.record is None else {"record": sentence.record}),
        "score": score if score is not None and math.isfinite(score) else None,
        "complete": is_complete(sentence.derivation),
        "tokens": _tokens(sentence),
        "derivation": _nodes(sentence.derivation),
        "dependencies": [
            d._asdict() | {"category": d.category.text}
            for d in extract(sentence.derivation, conventions)
        ],
    }
    return json.dumps(record, ensure_ascii=False) + "\n"


def unparsed_json(name: str, reason: str) -> str:
    """A record with every key of a parse, so that a reader of those needs no special case."""
    record = {"id": name, "score": None, "complete": False, "error": reason}
    return json.dumps(record | {"tokens": [], "derivation": [], "dependencies": []}) + "\n"
