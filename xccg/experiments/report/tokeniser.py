"""Scores the tokeniser and the sentence splitter against Penn-style trees.

Trees do not record spaces, so the text is rebuilt from their words and tags. A sentence with no
final stop, such as a heading, ends a paragraph, and boundaries given in that way are not scored.
"""

import re
from collections.abc import Iterable, Iterator

from xccg.experiments.report.scoring import Report
from xccg.experiments.report.table import Cell, Mean, Table
from xccg.grammar.tree import Tree, preterminals
from xccg.text.inputs import read_sentences

Span = tuple[int, int]
_NO_SPACE_BEFORE = re.compile(r"(?i)[,;:%)\]}”’]|[.?!]+|n['’]t|['’](s|re|ve|ll|d|m)|/")
_NO_SPACE_AFTER = re.compile(r"[$£#(\[{“‘`/]")
_CONTRACTIONS = {("can", "not"), ("gon", "na"), ("wan", "na"), ("got", "ta"), ("out", "ta")}
_HAS_STOP = re.compile(r"""[.?!]["'”’)\]]*$""")


def detokenise(tree: Tree) -> tuple[str, list[Span]]:
    """The sentence as it would be typed, and where each token lies in it."""
    text, previous, attach = "", "", True
    spans: list[Span] = []
    leaves = [(leaf.label, leaf.word or "") for leaf in preterminals(tree)]
    open_quotes: set[str] = set()
    for at, (pos, word) in enumerate(leaves):
        before = pos in ("HYPH", "POS") or bool(_NO_SPACE_BEFORE.fullmatch(word))
        after = pos == "HYPH" or bool(_NO_SPACE_AFTER.fullmatch(word))
        if word in ("'", '"') and pos != "POS":
            # MASC has one tag for opening and closing quotes.
            before = word in open_quotes or at == len(leaves) - 1
            after = not before
            open_quotes ^= {word}
        if not (attach or before or (previous.lower(), word) in _CONTRACTIONS):
            text += " "
        spans.append((len(text), len(text) + len(word)))
        text, previous, attach = text + word, word, after
    return text, spans


def running_text(trees: Iterable[Tree]) -> tuple[str, set[Span], set[int]]:
    """The text, its tokens, and the ends of the sentences that do not end a paragraph."""
    pieces, length = [], 0
    tokens, ends = set(), set()
    for sentence, spans in map(detokenise, trees):
        tokens |= {(length + start, length + end) for start, end in spans}
        if has_stop := _HAS_STOP.search(sentence):
            ends.add(length + len(sentence))
        pieces.append(sentence + (" " if has_stop else "\n\n"))
        length += len(pieces[-1])
    text = "".join(pieces).rstrip()
    return text, tokens, ends - {len(text)}


def _row(name: str, found: set, gold: set) -> list[Cell]:
    sizes = len(found), len(gold), (len(found) + len(gold)) / 2
    return [name, str(len(gold)), *(Mean(100 * len(found & gold) / (size or 1)) for size in sizes)]


def tokeniser(report: Report) -> Iterator[Table]:
    for split in report.scorer.splits:
        text, tokens, ends = running_text(report.scorer.trees(split))
        found = [
            s.offsets or () for s in read_sentences(enumerate(text.split("\n"), 1), "text", "")
        ]
        found_ends = {end for *_, (_, end) in found if text[end : end + 1].strip("\n")}
        spans = {span for each in found for span in each}
        rows = [_row("Tokens", spans, tokens), _row("Sentence ends", found_ends, ends)]
        yield Table(f"tokeniser-{split}", [split.title(), "Gold", "P", "R", "F1"], rows)
