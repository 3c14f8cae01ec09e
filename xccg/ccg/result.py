"""A CCG parse, which builds its derivation and its dependencies only when they are asked for."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from xccg.ccg.confidence import RatedDependency, Rater
from xccg.ccg.design import Hypothesis
from xccg.errors import InputError
from xccg.formats.auto import format_header
from xccg.formats.writers import FORMATS
from xccg.grammar.category import Category
from xccg.grammar.coindexation import Conventions, Dependency
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Derivation, Sentence, is_complete, leaves
from xccg.grammar.lemmas import leaf_lemma
from xccg.logic.terms import Term
from xccg.search.lattice import NO_STEP
from xccg.search.system import IMPOSSIBLE
from xccg.shift_reduce.inventory import Inventory
from xccg.shift_reduce.tables import padded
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
        self._rivals = found.rivals
        self.repaired = found.repaired
        """Whether the beam found no whole derivation, and the second step did."""

    @functools.cached_property
    def derivation(self) -> Derivation:
        return self._inventory.replay(self._actions, self.tokens, self.tags)

    @property
    def supertags(self) -> list[Category]:
        return [leaf.category for leaf in leaves(self.derivation)]

    @property
    def lemmas(self) -> list[str]:
        return list(map(leaf_lemma, leaves(self.derivation)))

    @property
    def logic(self) -> Term:
        """Its first-order formula. Where it has none, a `LogicError` names the node."""
        from xccg.logic.composition import formula  # Not above, so that parsing starts quickly.

        return formula(self.derivation)

    @property
    def terms(self) -> list[tuple[Derivation, Term]]:
        """Each node of its derivation with that node's lambda term, children first."""
        from xccg.logic.composition import node_terms

        return node_terms(self.derivation)

    @functools.cached_property
    def dependencies(self) -> list[RatedDependency]:
        rater = Rater(self._rival_dependencies, [score for _, score in self._list()])
        return list(map(rater.rate, extract(self.derivation, self._conventions)))

    def _list(self) -> list[tuple[list[int], float]]:
        """The actions and the score of each entry of its k-best list."""
        if self._rivals is None:
            return [(self._actions, self.score)]
        entries = zip(*self._rivals, strict=True)
        return [
            (own[own != NO_STEP].tolist(), float(score))
            for own, score in entries
            if score > IMPOSSIBLE / 2
        ]

    def _rival_dependencies(self) -> Iterator[list[Dependency]]:
        for actions, _ in self._list():
            yield extract(
                self._inventory.replay(actions, self.tokens, self.tags), self._conventions
            )

    def __getstate__(self) -> dict[str, Any]:
        """It keeps only the rules that its list uses, of the model's thousands."""
        sequences, scores = zip(*self._list(), strict=True)
        used = sorted(
            {action for actions in sequences for action in actions} - {self._inventory.finish}
        )
        numbers = {action: i for i, action in enumerate([*used, self._inventory.finish])}
        actions = padded([[numbers[action] for action in own] for own in sequences], NO_STEP)
        own = {k: v for k, v in vars(self).items() if k not in ("derivation", "dependencies")}
        return own | {
            "_actions": [numbers[action] for action in self._actions],
            "_rivals": (actions.astype(np.int16), np.array(scores)),
            "_inventory": Inventory(self._inventory.productions[action] for action in used).lines(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _inventory=Inventory.from_lines(state["_inventory"]))

    def format(self, name: str) -> str:
        """What `xccg parse --format NAME` prints for this parse alone."""
        if str(name) not in FORMATS:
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
