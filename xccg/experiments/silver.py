"""Silver trees: open text as a teacher parses it, kept apart from all that is held out."""

import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from xccg.ccg.parser import Parser
from xccg.errors import InputError
from xccg.formats.auto import is_auto, read_auto
from xccg.formats.deps import is_deps
from xccg.formats.parg import is_parg
from xccg.formats.penn import is_penn
from xccg.formats.textfile import peek, place, read_lines
from xccg.grammar.derivation import Derivation, leaves
from xccg.text.forms import normalise
from xccg.text.inputs import read_sentences

Words = Sequence[str]
_LENGTHS = range(4, 41)
_WINDOW = 8


def read_text(path: str | Path) -> list[Words]:
    """The sentences of an AUTO file, without their trees, or of a file with one to a line."""
    file = peek(path)
    if is_auto(file.first):
        return [[leaf.word for leaf in leaves(s.derivation)] for s in read_auto(file)]
    if not file.first or any(known(file.first) for known in (is_penn, is_parg, is_deps)):
        raise InputError(place(path), "holds neither AUTO trees nor a sentence to a line")
    return [sentence.words for sentence in read_sentences(read_lines(file), "lines", place(path))]


class HeldOut:
    """Holds a sentence that has the words of one of these, or shares a run of eight with it.

    Corpora overlap: MASC and the English Web Treebank both have Enron's mail.
    """

    def __init__(self, sentences: Iterable[Words]) -> None:
        self._runs = {run for words in sentences for run in self._runs_of(words)}

    @staticmethod
    def _runs_of(words: Words) -> set[str]:
        forms = ("".join(filter(str.isalnum, normalise(word).lower())) for word in words)
        kept = list(filter(None, forms))
        return {"".join(kept[i : i + _WINDOW]) for i in range(max(1, len(kept) - _WINDOW + 1))}

    def __contains__(self, words: Words) -> bool:
        return not self._runs.isdisjoint(self._runs_of(words))


def sample(sentences: Iterable[Words], words: int, held_out: HeldOut, seed: int) -> Iterator[Words]:
    """Distinct sentences of middling length, at random, until they have so many words."""
    pool = list(dict.fromkeys(tuple(s) for s in sentences if len(s) in _LENGTHS))
    random.Random(seed).shuffle(pool)
    for sentence in pool:
        if words > 0 and sentence not in held_out:
            words -= len(sentence)
            yield sentence


def label(teacher: Parser, sentences: Iterable[Words]) -> Iterator[Derivation]:
    """The teacher's best parse of each sentence, where that is complete."""
    for parses in teacher.parse(sentences):
        if parses and parses[0].complete:
            yield parses[0].derivation
