"""Scores the tokeniser and the sentence splitter against a file of Penn-style trees.

    python launch/score_tokeniser.py --trees data/masc/dev.mrg

Trees do not record spaces, so the text is rebuilt from their words and tags. A sentence with no
final stop, such as a heading, ends a paragraph, and boundaries given in that way are not scored.
"""

import re
from collections.abc import Iterable, Sequence

from absl import flags

from xccg.cli.main import run_script
from xccg.formats.penn import read_penn
from xccg.grammar.tree import Tree, preterminals
from xccg.text.inputs import read_sentences

TREES = flags.DEFINE_string("trees", None, "A file of Penn-style trees.", required=True)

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


def report(name: str, found: set, gold: set) -> None:
    correct = 100 * len(found & gold)
    precision, recall = correct / len(found), correct / len(gold)
    f1 = 2 * correct / (len(found) + len(gold))
    print(f"{name}: {len(gold)} gold, P {precision:.2f} R {recall:.2f} F1 {f1:.2f}")


def main(_: Sequence[str]) -> None:
    text, tokens, ends = running_text(read_penn(TREES.value))
    found = [s.offsets or () for s in read_sentences(enumerate(text.split("\n"), 1), "text", "")]
    report("tokens", {span for each in found for span in each}, tokens)
    found_ends = {each[-1][1] for each in found}
    report("sentence ends", {end for end in found_ends if text[end : end + 1].strip("\n")}, ends)


if __name__ == "__main__":
    run_script(main)
