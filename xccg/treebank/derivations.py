"""A file of Penn-style trees, read as derivations."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from xccg.errors import InputError
from xccg.formats.auto import CCG_LABEL
from xccg.formats.penn import read_penn
from xccg.formats.textfile import STDIN, place
from xccg.grammar.derivation import Sentence, Unparsed
from xccg.grammar.tree import NULL, ROOT, Tree, bare_label, fold_tree, preterminals, subtrees
from xccg.treebank.conversion import ConversionError, convert_tree

_NO_TRACES = (
    "%s: tree %d needs a trace, but the trees have none; as with most parsers' output, "
    "wh-clauses, passives and clauses without subjects will get wrong categories"
)
_HAVE = re.compile(r"(?i)ha(?:ve|s|d|ving)|['’](?:ve|s|d)")
_log = logging.getLogger(__name__)


def _needs_trace(node: Tree) -> bool:
    """Whether a treebank with traces has one in this phrase, or in the clause that it opens."""
    labels = [bare_label(child.label) for child in node.children]
    if bare_label(node.label) in ("SBAR", "SBARQ"):
        return any(label.startswith("WH") for label in labels)
    if any(_HAVE.fullmatch(child.word or "") for child in node.children):
        return False
    # A passive participle, or a clause inside another that starts with its verb phrase.
    starts = {(bare_label(c.label), c.children[0].label) for c in node.children if c.children}
    return node.label not in (ROOT, "ROOT", "S1") and not starts.isdisjoint(
        {("VP", "VBN"), ("S", "VP")}
    )


def _without_markup(node: Tree, children: list[Tree | None]) -> Tree | None:
    """`CODE` leaves hold page numbers and the like, though MASC's may be real brackets."""
    if node.word is not None:
        return None if node.label == "CODE" and node.word not in ("(", ")") else node
    kept = tuple(filter(None, children))
    return Tree(node.label, kept) if kept else None


def read_converted(path: str) -> Iterator[Sentence | Unparsed]:
    """The twelfth tree of `wsj_0001.mrg` is `wsj_0001.12`. Failures are logged by cause."""
    document = "_".join(Path(re.sub(r"\.(gz|xz|bz2)$", "", path)).stem.split())
    prefix = "" if path == STDIN else f"{document}."
    failures: Counter[str] = Counter()
    number, may_lack_traces = 0, True
    for number, tree in enumerate(read_penn(path), 1):
        if any(CCG_LABEL.match(leaf.label) for leaf in preterminals(tree)):
            advice = (
                "to read it as CCG, put each tree on one line, with the root label ROOT, after a "
                "header line such as ID=1"
            )
            raise InputError(place(path), f"tree {number} has CCG categories as tags; {advice}")
        if not (tree.children or tree.word):
            yield Unparsed(f"{prefix}{number}")
            continue
        tree = fold_tree(tree, _without_markup) or Tree(ROOT)
        may_lack_traces = may_lack_traces and all(node.label != NULL for node in subtrees(tree))
        if may_lack_traces and any(map(_needs_trace, subtrees(tree))):
            _log.warning(_NO_TRACES, place(path), number)
            may_lack_traces = False
        try:
            yield Sentence(f"{prefix}{number}", convert_tree(tree))
        except ConversionError as error:
            _log.warning("%s: tree %d not converted: %s", place(path), number, error)
            failures[str(error)] += 1
    if failures:
        causes = "; ".join(f"{cause} ({count})" for cause, count in failures.most_common())
        summary = f"converted {number - failures.total()} of {number} trees; failures: {causes}"
        if failures.total() == number:
            raise InputError(place(path), summary)
        _log.warning("%s: %s", place(path), summary)
