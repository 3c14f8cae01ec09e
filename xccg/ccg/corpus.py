"""Training and dev data, and the design of a model that suits them."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import numpy as np

from xccg.ccg.design import Basis
from xccg.errors import InputError
from xccg.formats.corrections import Corrections, read_corrections
from xccg.formats.deps import is_deps
from xccg.formats.parg import is_parg
from xccg.formats.textfile import peek
from xccg.grammar.coindexation import Conventions, Dependency
from xccg.grammar.combinators import GLUE
from xccg.grammar.conventions import CONVENTIONS, detect_conventions
from xccg.grammar.derivation import Derivation, Leaf, glue, leaves
from xccg.metrics.alignment import read_gold
from xccg.metrics.dependency_scores import Analysis, analyse
from xccg.shift_reduce.inventory import GrammarSettings, Inventory, Unusable, collect
from xccg.text.vocabulary import WordEncoder, by_frequency
from xccg.text.words import WordSettings, choose_vectors
from xccg.treebank.ccgbank import read_treebank

_log = logging.getLogger(__name__)


class Example(NamedTuple):
    id: str
    derivation: Derivation
    leaves: list[Leaf]
    dependencies: list[Dependency] | None
    """Those on file, as in PARG, which go before those of the derivation."""
    marks: Corrections | None = None
    """If it has these, they are all that is known."""

    @property
    def words(self) -> list[str]:
        return [leaf.word for leaf in self.leaves]

    @property
    def document(self) -> str:
        """The id without its final sentence number."""
        return re.sub(r"[.-]\d+$", "", self.id)

    def gold(self, conventions: Conventions) -> Analysis:
        if self.dependencies is None:
            return analyse(self.derivation, conventions)
        return Analysis(self.words, [leaf.category for leaf in self.leaves], self.dependencies)


def read_examples(
    path: str | Path, split: str, malformed: list[InputError] | None = None
) -> list[Example]:
    """Reads an AUTO file, or a split of CCGbank. Only `train` may have malformed trees.

    They go into the list if one is given, and else into a warning.
    """
    warn, malformed = malformed is None, [] if malformed is None else malformed
    entries = read_treebank(Path(path), split, malformed.append if split == "train" else None)
    if not entries:
        raise malformed[0] if malformed else InputError(path, "holds no derivation")
    if malformed and warn:
        _log.warning(
            "Skipping %d malformed trees; the first is at %s", len(malformed), malformed[0]
        )
    return [Example(s.id, s.derivation, leaves(s.derivation), parg) for s, parg in entries]


def annotation_of(path: str | Path) -> Literal["trees", "dependencies", "corrections"]:
    """What a training file, or a folder of CCGbank, says about its sentences."""
    first = peek(path).first if Path(path).is_file() else ""
    if first.startswith(("{", "[")):
        return "corrections"
    return "dependencies" if is_deps(first) or is_parg(first) else "trees"


def _corrected(marks: Corrections) -> Example:
    words = [Leaf(GLUE, word, "") for word in marks.words]
    return Example("", glue(words), words, [], marks)


def read_dependencies(path: str | Path, split: str) -> list[Example]:
    """Reads a treebank, corrections, or a dependency file that lists every word.

    The words of a sentence that has no tree are glued.
    """
    if (annotation := annotation_of(path)) == "trees":
        return read_examples(path, split)
    if annotation == "corrections":
        return [_corrected(marks) for marks in read_corrections(path)]
    examples = []
    for listing in (item.listing for item in read_gold(path) if item.listing.words):
        if sorted(listing.words) != list(range(listing.length or 0)):
            raise InputError(
                listing.place, "does not list all of the sentence's words; add a <c> line with them"
            )
        implied = {dependency.predicate: dependency.category for dependency in listing.dependencies}
        categories = listing.categories or [implied.get(i, GLUE) for i in range(len(listing.words))]
        words = [Leaf(category, listing.words[i], "") for i, category in enumerate(categories)]
        examples.append(Example("", glue(words), words, list(dict.fromkeys(listing.dependencies))))
    if not examples:
        raise InputError(path, "holds no sentences")
    return examples


def oracles(
    inventory: Inventory, examples: Sequence[Example]
) -> tuple[dict[int, list[int]], Counter[str]]:
    """The gold actions of each example that has them, and why the others do not."""
    actions, causes = {}, Counter[str]()
    for index, example in enumerate(examples):
        try:
            actions[index] = inventory.oracle(example.derivation)
        except Unusable as cause:
            causes[str(cause)] += 1
    return actions, causes


def usable_oracles(
    inventory: Inventory, examples: Sequence[Example], place: object
) -> dict[int, list[int]]:
    actions, unusable = oracles(inventory, examples)
    for cause, trees in unusable.most_common():
        _log.info(
            "The parser cannot build %d trees, so only the taggers learn from them: %s",
            trees,
            cause,
        )
    if not actions:
        raise InputError(place, "none of its trees is usable")
    return actions


class BasicSettings(Protocol):
    """The part of a config that every CCG system has."""

    @property
    def conventions(self) -> str: ...
    @property
    def words(self) -> WordSettings: ...
    @property
    def grammar(self) -> GrammarSettings: ...


def choose_conventions(config: BasicSettings, examples: Sequence[Example]) -> Conventions:
    if config.conventions == "detect":
        return detect_conventions(example.derivation for example in examples)
    return CONVENTIONS[config.conventions]


def design_basis(config: BasicSettings, examples: Sequence[Example]) -> Basis:
    words = Counter(leaf.word for example in examples for leaf in example.leaves)
    encoder = WordEncoder.build(
        ((example.document, example.words) for example in examples),
        choose_vectors(config.words, words),
        config.words.min_count,
        config.words.min_documents,
    )
    if encoder.vectors.words:
        covered = encoder(words).vector.any(axis=1) @ np.array(list(words.values())) / words.total()
        _log.info("Pretrained vectors cover %.1f%% of training words", 100 * covered)
    return (
        encoder,
        tuple(by_frequency(Counter(leaf.pos for example in examples for leaf in example.leaves))),
        collect((example.derivation for example in examples), config.grammar),
        choose_conventions(config, examples),
    )


def tag_dictionary(inventory: Inventory, examples: Sequence[Example]) -> dict[str, list[int]]:
    """The supertags that each POS tag comes with, but for pairs that are rare for both."""
    words = [(leaf.pos, inventory.shift(leaf.category)) for e in examples for leaf in e.leaves]
    totals, dictionary = Counter(tag for pair in words for tag in pair), defaultdict(list)
    for (pos, shift), count in Counter(words).items():
        if shift is not None and 100 * count >= min(totals[pos], totals[shift]):
            dictionary[pos].append(shift)
    return dict(dictionary)
