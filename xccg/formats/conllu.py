"""CoNLL-U: the tree of head words in HEAD, and the predicate-argument dependencies in DEPS."""

import itertools
from collections import defaultdict

from xccg.formats.escaping import field, visible
from xccg.formats.lemmas import lemma
from xccg.grammar.category import is_punctuation
from xccg.grammar.coindexation import Conventions
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Derivation, Leaf, Node, Sentence, fold, leaves

_UNIVERSAL = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"}
    | {"PUNCT", "SCONJ", "SYM", "VERB", "X"}
)


def _heads(derivation: Derivation) -> dict[int, int]:
    """The head of each word, counting from 1, or 0 for the root."""
    heads = {}

    def node(node: Node, children: list[int]) -> int:
        head = children.pop(node.head)
        heads.update(dict.fromkeys(children, head))
        return head

    root = fold(derivation, lambda index, _: index + 1, node)
    return heads | {root: 0}


def _relation(leaf: Leaf, head: int) -> str:
    return "root" if head == 0 else "punct" if is_punctuation(leaf.category) else "dep"


def _comments(**values: object) -> list[str]:
    return [
        f"# {key} = {visible(str(value))}" for key, value in values.items() if value is not None
    ]


def format_conllu(sentence: Sentence, conventions: Conventions) -> str:
    heads, offsets = _heads(sentence.derivation), sentence.offsets or ()
    joined = {i for i, (a, b) in enumerate(itertools.pairwise(offsets), 1) if a[1] == b[0]}
    predicates = defaultdict(list)
    for d in extract(sentence.derivation, conventions):
        predicates[d.argument + 1].append(f"{d.predicate + 1}:arg{d.slot}")

    text, rows = [], []
    for i, leaf in enumerate(leaves(sentence.derivation), 1):
        form, base, pos = map(field, (leaf.word, lemma(leaf.word, leaf.pos), leaf.pos))
        text.append(form if i in joined else form + " ")
        misc = ["Cat=" + leaf.category.text.replace("|", r"\p")]
        if i in joined:
            misc.append("SpaceAfter=No")
        if offsets:
            misc.append("TokenRange={}:{}".format(*offsets[i - 1]))
        upos = pos if pos in _UNIVERSAL else "_"
        tree, graph = (heads[i], _relation(leaf, heads[i])), "|".join(predicates[i]) or "_"
        rows.append(
            "\t".join(map(str, (i, form, base, upos, pos, "_", *tree, graph, "|".join(misc))))
        )

    comments = _comments(
        sent_id=sentence.id,
        record=sentence.record,
        text="".join(text).rstrip(" "),
        score=sentence.score,
        complete=None if sentence.complete else "false",
    )
    return "\n".join([*comments, *rows, "", ""])


def unparsed_conllu(name: str, reason: str, record: str | int | None = None) -> str:
    return "\n".join([*_comments(sent_id=name, record=record, error=reason), "", ""])
