"""A CCG parse, which builds its derivation and its dependencies only when they are asked for."""

import functools
from collections.abc import Sequence

from xccg.ccg.design import Hypothesis
from xccg.errors import InputError
from xccg.formats.auto import format_header
from xccg.formats.writers import FORMATS
from xccg.grammar.category import Category
from xccg.grammar.coindexation import Conventions, Dependency
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Derivation, Sentence, is_complete, leaves
from xccg.text.inputs import InputSentence


class Parse:
    """One analysis of one sentence. It prints as a drawing, and a notebook shows a picture."""

    def __init__(
        self,
        sentence: InputSentence,
        tags: Sequence[str],
        found: Hypothesis,
        conventions: Conventions,
    ) -> None:
        self.id = sentence.id
        self.tokens = sentence.words
        self.offsets = sentence.offsets
        """Where each token starts and ends in the text. None for a list of tokens."""
        self.record = sentence.record
        self.tags = tags
        """The part of speech of each token."""
        self.score = found.score
        self.complete = found.complete
        """False if it is in fragments, or lacks the root that was asked for."""
        self._actions, self._inventory, self._conventions = (
            found.actions,
            found.inventory,
            conventions,
        )
        self.repaired = found.repaired
        """Whether the beam found no whole derivation, and the second step did."""

    @functools.cached_property
    def derivation(self) -> Derivation:
        return self._inventory.replay(self._actions, self.tokens, self.tags)

    @property
    def supertags(self) -> list[Category]:
        return [leaf.category for leaf in leaves(self.derivation)]

    @functools.cached_property
    def dependencies(self) -> list[Dependency]:
        return extract(self.derivation, self._conventions)

    def format(self, name: str) -> str:
        """What `xccg parse --format NAME` prints for this parse alone."""
        if name not in FORMATS:
            raise InputError(name, f"is not a format; choose from {', '.join(FORMATS)}")
        return "".join(FORMATS[name].document([write([self], name)]))

    def as_sentence(self) -> Sentence:
        wrong_root = not self.complete and is_complete(self.derivation)
        return Sentence(self.id, self.derivation, self.score, self.offsets, self.record, wrong_root)

    def __str__(self) -> str:
        return self.format("text").rstrip()

    def __repr__(self) -> str:
        return f"<Parse {self.id}: {self.derivation.category} {' '.join(self.tokens)!r}>"

    def _repr_svg_(self) -> str:
        return self.format("svg")


def write(parses: Sequence[Parse], name: str) -> str:
    """The text of an n-best list in one of the `FORMATS`. AUTO needs no derivation."""
    if name != "auto":
        return FORMATS[name].write([p.as_sentence() for p in parses], parses[0]._conventions)
    return "".join(
        f"{format_header(p.id, p.score)}{p._inventory.auto(p._actions, p.tokens, p.tags)}\n"
        for p in parses
    )
