"""The text that a teacher labels, kept apart from all that is held out, and a CVG's trees of it."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from xccg.checksums import short
from xccg.errors import InputError
from xccg.formats.auto import is_auto, read_auto
from xccg.formats.deps import is_deps, read_supertags
from xccg.formats.parg import is_parg
from xccg.formats.penn import format_penn, is_penn
from xccg.formats.textfile import Cut, peek, place, read_lines
from xccg.grammar.derivation import leaves
from xccg.text.forms import normalise
from xccg.text.inputs import Lines, read_sentences
from xccg.treebank.augmentation import tree_styles
from xccg.workspace import storage
from xccg.workspace.models import find_model

Words = Sequence[str]
LONGEST = 60
_SAMPLED_LENGTHS = range(4, 41)
_WINDOW = 8
_NOT_TEXT = re.compile(r"\.|readme|licen[cs]e", re.IGNORECASE)


def text_files(paths: Iterable[str | Path]) -> list[Path]:
    """The files, and those in any folder, but for its README, licences and hidden files."""
    files = []
    for path in map(Path, paths):
        inside = (p for p in sorted(path.rglob("*")) if p.is_file() and not _NOT_TEXT.match(p.name))
        if not (found := list(inside) if path.is_dir() else [path]):
            raise InputError(path, "is a folder with no text")
        files += found
    return files


def _paragraphs(lines: Lines) -> Lines:
    """A blank follows each line, under another number, since pieces of one line share theirs."""
    for number, line in lines:
        yield number, line
        if not isinstance(line, Cut):
            yield -number, ""


def sentences_of(path: str | Path, paragraphs: bool = False) -> Iterator[Words]:
    """The words of an AUTO file, of `word|POS|category` lines, or of raw text.

    A line of raw text is one sentence, or with `paragraphs` any number of them.
    """
    file = peek(path)
    if is_auto(file.first):
        return ([leaf.word for leaf in leaves(s.derivation)] for s in read_auto(file))
    if not file.first or any(known(file.first) for known in (is_penn, is_parg, is_deps)):
        raise InputError(place(path), "holds neither AUTO trees nor plain text")
    if all("|" in token for token in file.first.split()):
        return (list(listing.words.values()) for listing in read_supertags(file))
    lines = _paragraphs(read_lines(file)) if paragraphs else read_lines(file)
    return (s.words for s in read_sentences(lines, "text" if paragraphs else "lines", place(path)))


class HeldOut:
    """Holds a sentence that has the words of one of these, or shares a run of eight with it.

    Corpora overlap: MASC and the English Web Treebank both have Enron's mail.
    """

    def __init__(self, sentences: Iterable[Words]) -> None:
        self._runs = {run for words in sentences for run in self._runs_of(words)}

    @classmethod
    def of(cls, paths: Iterable[str | Path]) -> Self:
        return cls(words for path in text_files(paths) for words in sentences_of(path))

    def checksum(self) -> str:
        return short(" ".join(sorted(self._runs)))

    @staticmethod
    def _runs_of(words: Words) -> set[str]:
        forms = ("".join(filter(str.isalnum, normalise(word).lower())) for word in words)
        kept = list(filter(None, forms))
        return {"".join(kept[i : i + _WINDOW]) for i in range(max(1, len(kept) - _WINDOW + 1))}

    def __contains__(self, words: Words) -> bool:
        return not self._runs.isdisjoint(self._runs_of(words))


class Job(NamedTuple):
    """What to label, and with which model."""

    teacher: str | None
    files: Sequence[Path]
    words: int
    """The most from each file."""
    held_out: HeldOut
    skip: int = 0
    """For a folder of labels: the shards of each file's first so many words are passed over."""
    longest: int = LONGEST
    """For a folder of labels: sentences of more tokens are left out."""


def sample(sentences: Iterable[Words], words: int, held_out: HeldOut, seed: int) -> Iterator[Words]:
    """Distinct sentences of middling length, at random, until they have so many words."""
    pool = list(dict.fromkeys(tuple(s) for s in sentences if len(s) in _SAMPLED_LENGTHS))
    random.Random(seed).shuffle(pool)
    for sentence in pool:
        if words > 0 and sentence not in held_out:
            words -= len(sentence)
            yield sentence


def write_trees(job: Job, path: Path, seed: int = 0, restyled: float = 0.0) -> None:
    """Writes a CVG's complete parses of a sample of each file, which `seed` chooses, to `path`.

    The share `restyled` of the trees are also written in another style, such as lower case.
    """
    from xccg.constituency.parser import load

    if (source := find_model(job.teacher)).system != "cvg":
        raise InputError("--out", "needs a CVG as --teacher; give a CCG teacher --labels FOLDER")
    teacher, rng = load(source), random.Random(seed)
    with storage.replacing(path.resolve()) as draft, draft.open("w", encoding="utf-8") as out:
        for file in job.files:
            text = sample(sentences_of(file, paragraphs=True), job.words, job.held_out, seed)
            for tree in (best.tree for best, *_ in teacher.parse(text) if best.complete):
                other = tree_styles.restyled(tree, rng) if rng.random() < restyled else tree
                out.writelines(f"{format_penn(t)}\n" for t in [tree, other][: 1 + (other != tree)])
