"""CoNLL-U: the tree of head words in HEAD, and the predicate-argument dependencies in MISC."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from xccg.formats.escaping import field, visible
from xccg.formats.jsonl import CONFIDENCE_DIGITS
from xccg.formats.upos import upos
from xccg.grammar.category import is_punctuation
from xccg.grammar.coindexation import Conventions
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Derivation, Node, Sentence, fold, leaves
from xccg.grammar.lemmas import leaf_lemma

_NO_WORDS = "1\t_\t_\tX\t_\t_\t0\troot\t_\t_"
"""The format has no empty sentence."""


def _heads(derivation: Derivation) -> dict[int, int]:
    """The head of each word, counting from 1, or 0 for the root."""
    heads = {}

    def node(node: Node, children: list[int]) -> int:
        head = children.pop(node.head)
        heads.update(dict.fromkeys(children, head))
        return head

    root = fold(derivation, lambda index, _: index + 1, node)
    return heads | {root: 0}


def _normal(text: str) -> str:
    """UD's validator wants NFC, and takes U+FFFD for a sign of a broken encoding."""
    return unicodedata.normalize("NFC", visible(text)).replace("\ufffd", "_")


def _column(text: str) -> str:
    return re.sub(r"\s", "_", _normal(field(text)))


def _comments(name: str, **values: object) -> list[str]:
    """UD keeps the slash in an id for parallel treebanks."""
    values = {"sent_id": _column(name).replace("/", "_"), **values}
    return [f"# {key} = {_normal(str(v))}" for key, v in values.items() if v is not None]


def _rounded(confidence: float | None) -> str | None:
    return None if confidence is None else f"{confidence:.{CONFIDENCE_DIGITS}f}"


def _format(sentence: Sentence, name: str, conventions: Conventions) -> str:
    heads, offsets = _heads(sentence.derivation), sentence.offsets or ()
    tokens = leaves(sentence.derivation)
    forms = [_column(leaf.word) for leaf in tokens]
    joined = {
        i
        for i, (a, b) in enumerate(itertools.pairwise(offsets), 1)
        if a[1] == b[0] and unicodedata.is_normalized("NFC", forms[i - 1] + forms[i])
    }
    predicates, confidences = defaultdict(list), defaultdict(list)
    for d in sentence.dependencies or extract(sentence.derivation, conventions):
        predicates[d.argument + 1].append(f"{d.predicate + 1}:{d.slot}")
        confidence = (sentence.confidences or {}).get((d.predicate, d.slot, d.argument))
        confidences[d.argument + 1].append(_rounded(confidence))

    text, rows = [], []
    for i, (leaf, form) in enumerate(zip(tokens, forms, strict=True), 1):
        text.append(form if i in joined else form + " ")
        misc = ["Cat=" + _column(leaf.category.text).replace("|", r"\p")]
        if predicates[i]:
            misc.append("ArgOf=" + ",".join(predicates[i]))
        if predicates[i] and all(confidences[i]):
            misc.append("Confidence=" + ",".join(map(str, confidences[i])))
        if i in joined:
            misc.append("SpaceAfter=No")
        if offsets:
            misc.append("TokenRange={}:{}".format(*offsets[i - 1]))
        word = form, _column(leaf_lemma(leaf)), upos(leaf), _column(leaf.pos), "_"
        relation = "root" if heads[i] == 0 else "punct" if is_punctuation(leaf.category) else "dep"
        tree = heads[i], relation, "_"
        rows.append("\t".join(map(str, (i, *word, *tree, "|".join(misc)))))

    comments = _comments(
        name,
        record=sentence.record,
        text="".join(text).rstrip(" "),
        score=sentence.score,
        confidence=_rounded(sentence.confidence),
        complete=None if sentence.complete else "false",
    )
    return "\n".join([*comments, *rows, "", ""])


def format_conllu(parses: Sequence[Sentence], conventions: Conventions) -> str:
    """Ids must differ, so the second parse of sentence 7 is `7-rank2`."""
    return "".join(
        _format(parse, parse.id + f"-rank{rank}" * (rank > 1), conventions)
        for rank, parse in enumerate(parses, 1)
    )


def unparsed_conllu(name: str, reason: str, record: str | int | None = None) -> str:
    return "\n".join([*_comments(name, record=record, text="_", error=reason), _NO_WORDS, "", ""])
