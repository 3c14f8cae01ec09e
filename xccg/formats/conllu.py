"""CoNLL-U: the tree of head words in HEAD, and the predicate-argument dependencies in MISC."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from xccg.formats.escaping import field, visible
from xccg.formats.jsonl import CONFIDENCE_DIGITS
from xccg.formats.upos import upos
from xccg.grammar.category import is_punctuation
from xccg.grammar.coindexation import Conventions
from xccg.grammar.combinators import head_child
from xccg.grammar.dependencies import extract_from_steps
from xccg.grammar.derivation import Leaf
from xccg.grammar.lemmas import leaf_lemma
from xccg.grammar.steps import FlatSentence, Step, for_each_step

_SPACE = re.compile(r"\s")
_NO_WORDS = "1\t_\t_\tX\t_\t_\t0\troot\t_\t_"
"""The format has no empty sentence."""


@for_each_step
def _head_child(step: Step) -> int:
    return head_child(step.category, *step.children)


def _heads(steps: Sequence[Step]) -> list[int]:
    """The head of each word, counting from 1, or 0 for the root."""
    heads: list[int] = []
    stack: list[int] = []
    for step in steps:
        if step.arity == 2:
            dependent = stack.pop(-1 - _head_child(step))
            heads[dependent - 1] = stack[-1]
        elif not step.arity:
            heads.append(0)
            stack.append(len(heads))
    return heads


def _normal(text: str) -> str:
    """UD's validator wants NFC, and takes U+FFFD for a sign of a broken encoding."""
    return unicodedata.normalize("NFC", visible(text)).replace("\ufffd", "_")


@functools.lru_cache(maxsize=1 << 16)
def _column(text: str) -> str:
    return _SPACE.sub("_", _normal(field(text)))


@for_each_step
def _columns(step: Step, word: str, pos: str) -> tuple[str, str, str, str]:
    """A word's FORM, its columns from LEMMA to FEATS, its DEPREL and the start of its MISC."""
    leaf = Leaf(step.category, word, pos)
    tags = f"{_column(leaf_lemma(leaf))}\t{upos(leaf)}\t{_column(pos)}\t_"
    category = "Cat=" + _column(step.category.text).replace("|", r"\p")
    return _column(word), tags, "punct" if is_punctuation(step.category) else "dep", category


def _comments(name: str, **values: object) -> list[str]:
    """UD keeps the slash in an id for parallel treebanks."""
    values = {"sent_id": _column(name).replace("/", "_"), **values}
    return [f"# {key} = {_normal(str(v))}" for key, v in values.items() if v is not None]


def _rounded(confidence: float | None) -> str | None:
    return None if confidence is None else f"{confidence:.{CONFIDENCE_DIGITS}f}"


def _format(sentence: FlatSentence, name: str, conventions: Conventions) -> str:
    flat, offsets = sentence.flat, sentence.offsets or ()
    steps, tokens = flat.steps, list(itertools.starmap(_columns, flat.tokens))
    joined = {
        i
        for i, (a, b) in enumerate(itertools.pairwise(offsets))
        if a[1] == b[0] and unicodedata.is_normalized("NFC", tokens[i][0] + tokens[i + 1][0])
    }
    predicates: dict[int, list[str]] = {}
    confidences: dict[int, list[Any]] = {}
    known = sentence.confidences or {}
    found = sentence.dependencies or extract_from_steps(steps, flat.words, conventions)
    for word, _, slot, to, _ in found:
        predicates.setdefault(to, []).append(f"{word + 1}:{slot}")
        confidences.setdefault(to, []).append(_rounded(known.get((word, slot, to))))

    text, rows = [], []
    for i, ((form, tags, relation, misc), head) in enumerate(
        zip(tokens, _heads(steps), strict=True)
    ):
        text.append(form if i in joined else form + " ")
        if i in predicates:
            misc += "|ArgOf=" + ",".join(predicates[i])
            if all(confidences[i]):
                misc += "|Confidence=" + ",".join(confidences[i])
        if i in joined:
            misc += "|SpaceAfter=No"
        if offsets:
            misc += f"|TokenRange={offsets[i][0]}:{offsets[i][1]}"
        rows.append(f"{i + 1}\t{form}\t{tags}\t{head}\t{relation if head else 'root'}\t_\t{misc}")

    comments = _comments(
        name,
        record=sentence.record,
        text="".join(text).rstrip(" "),
        score=sentence.score,
        confidence=_rounded(sentence.confidence),
        complete=None if sentence.complete else "false",
    )
    return "\n".join([*comments, *rows, "", ""])


def format_conllu(parses: Sequence[FlatSentence], conventions: Conventions) -> str:
    """Ids must differ, so the second parse of sentence 7 is `7-rank2`."""
    return "".join(
        _format(parse, parse.id + f"-rank{rank}" * (rank > 1), conventions)
        for rank, parse in enumerate(parses, 1)
    )


def unparsed_conllu(name: str, reason: str, record: str | int | None = None) -> str:
    return "\n".join([*_comments(name, record=record, text="_", error=reason), _NO_WORDS, "", ""])
