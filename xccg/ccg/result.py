"""A CCG parse, which builds its derivation and its dependencies only when they are asked for."""

import functools
import itertools
from collections.abc import Sequence
from typing import Any

from xccg.ccg.confidence import Calibration, RatedDependency, Rater, Ratings, default_calibration
from xccg.ccg.dependencies import dependencies_of
from xccg.ccg.design import Hypothesis
from xccg.ccg.evidence import Evidence
from xccg.errors import InputError
from xccg.formats.auto import format_header
from xccg.formats.writers import FORMATS
from xccg.grammar.category import Category
from xccg.grammar.coindexation import Conventions, Dependency
from xccg.grammar.derivation import Derivation, Sentence, is_complete, leaves
from xccg.grammar.lemmas import leaf_lemma
from xccg.grammar.steps import Flat, FlatSentence, flatten
from xccg.logic.terms import Term
from xccg.shift_reduce.inventory import Inventory, Kind
from xccg.text.inputs import InputSentence

_NOT_STORED = {"derivation", "dependencies", "_dependencies", "_evidence", "_calibration", "_rater"}


class Parse:
    r"""One CCG analysis of one sentence.

    `print` draws its derivation, and a notebook shows it as a picture. The derivation, the
    dependencies and the formula are built only when you ask for them.

    Attributes:
        id (str): The sentence's id.
        record (str | int | None): The id of the JSONL record that held the sentence, if one did.
        tokens (Sequence[str]): The sentence's words and punctuation marks.
        offsets (Sequence[tuple[int, int]] | None): Where each token starts and ends in the text, in
            characters. It is `None` if the input was a list of tokens.
        tags (Sequence[str]): The part of speech of each token.
        lemmas: The lemma of each token.
        supertags: The lexical category of each token.
        derivation: The root of the derivation, which is a `Node`, or a `Leaf` for a single word.
        dependencies: The labelled dependencies between the words.
        logic: The sentence's first-order formula, which prints in NLTK's syntax. If there is no
            formula, reading this attribute raises `LogicError`.
        terms: Each node of the derivation with its lambda term, children before parents.
        confidence: The labelled F1 that the parse is expected to score, from 0 to 1.
        score (float): The model's score, where higher is better. It compares the parses of one
            sentence, and is not a probability.
        complete (bool): False if the parse is in fragments, or lacks the root that you asked for.
        repaired (bool): True if the chart search found the parse, because the beam search found no
            complete derivation.

    Examples:
        >>> [[parse]] = parser.parse("Every owl hunts.")
        >>> parse.lemmas
        ['every', 'owl', 'hunt', '.']
        >>> parse.supertags
        [NP[nb]/N, N, S[dcl]\NP, .]
        >>> print(parse.logic)
        all x1.(owl(x1) -> exists e1.(hunt(e1) & subj(e1,x1)))
    """

    def __init__(
        self,
        sentence: InputSentence,
        tags: Sequence[str],
        evidence: Evidence,
        conventions: Conventions,
        calibration: Calibration,
    ) -> None:
        found = evidence.found
        self.id = sentence.id
        self.tokens = sentence.words
        self.offsets = sentence.offsets
        self.record = sentence.record
        self.tags = tags
        self.score = found.score
        self.complete = found.complete
        self._actions, self._inventory, self._conventions = (
            found.actions,
            found.inventory,
            conventions,
        )
        self._evidence, self._calibration = evidence, calibration
        self.repaired = found.repaired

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
    def _dependencies(self) -> list[Dependency]:
        return dependencies_of(self._inventory, self._actions, self.tokens, self._conventions)

    @functools.cached_property
    def _rater(self) -> Rater:
        arities = [step.arity for step in self._inventory.steps(self._actions)]
        cuts = len(self.tokens) - 1 - arities.count(Kind.REDUCE)
        parse = self._evidence, self._dependencies, len(self.tokens), cuts
        return Rater(functools.partial(self._calibration.rate, *parse))

    @functools.cached_property
    def dependencies(self) -> list[RatedDependency]:
        """Each has a `confidence`, which is the probability that it is right."""
        return list(itertools.starmap(self._rater.rated, enumerate(self._dependencies)))

    @property
    def confidence(self) -> float:
        """The labelled F1 that its dependencies are expected to score, from 0 to 1."""
        return self._rater.ratings.parse

    def __getstate__(self) -> dict[str, Any]:
        """It keeps its confidences, and only the rules that it uses, of the model's thousands."""
        used = sorted(set(self._actions) - {self._inventory.finish})
        numbers = {action: i for i, action in enumerate([*used, self._inventory.finish])}
        return {key: value for key, value in vars(self).items() if key not in _NOT_STORED} | {
            "_actions": [numbers[action] for action in self._actions],
            "_inventory": Inventory(self._inventory.productions[action] for action in used).lines(),
            "_ratings": list(self._rater.ratings),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _inventory=Inventory.from_lines(state["_inventory"]))
        if ratings := vars(self).pop("_ratings", None):
            self._rater = Rater(lambda: Ratings(*ratings))
        else:  # Version 0.1 stored the parse's rivals, and no confidences.
            rivals = vars(self).pop("_rivals")
            found = Hypothesis(
                self._inventory, self._actions, self.score, True, self.repaired, rivals
            )
            self._evidence = Evidence(found, self._inventory, None)
            self._calibration = default_calibration()

    def format(self, name: str) -> str:
        r"""Writes the parse in one of the output formats.

        Args:
            name: The name of a format, such as `auto`, `json`, `conllu` or `svg`.

        Returns:
            The text that `xccg parse --format NAME` prints for this parse alone.

        Raises:
            XccgError: There is no format of that name.

        Examples:
            >>> print(parse.format("tagged"))
            Every|DT|NP[nb]/N owl|NN|N hunts|VBZ|S[dcl]\NP .|.|.
        """
        if str(name) not in FORMATS:
            raise InputError(name, f"is not a format; choose from {', '.join(FORMATS)}")
        return "".join(FORMATS[name].document([write([self], name)]))

    def as_sentence(self) -> Sentence:
        """Its derivation with its id and score, as most writers take it."""
        wrong_root = not self.complete and is_complete(self.derivation)
        return Sentence(self.id, self.derivation, self.score, self.offsets, self.record, wrong_root)

    def _as_flat(self, rated: bool) -> FlatSentence:
        if self.complete:
            flat = Flat.of(self._inventory.steps(self._actions), self.tokens, self.tags)
        else:  # No action joins its fragments.
            flat = flatten(self.derivation)
        parts = self.id, flat, self.score, self.offsets, self.record, self.complete
        if not rated:
            return FlatSentence(*parts)
        parse, each = self._rater.ratings
        confidences = {
            (d.predicate, d.slot, d.argument): p
            for d, p in zip(self._dependencies, each, strict=True)
        }
        return FlatSentence(*parts, parse, confidences, self._dependencies)

    def __str__(self) -> str:
        return self.format("text").rstrip()

    def __repr__(self) -> str:
        return f"<Parse {self.id}: {self.derivation.category} {' '.join(self.tokens)!r}>"

    def _repr_svg_(self) -> str:
        return self.format("svg")


def write(parses: Sequence[Parse], name: str) -> str:
    """The text of an n-best list in one of the `FORMATS`. The common ones need no tree."""
    chosen, conventions = FORMATS[name], parses[0]._conventions
    if chosen.write_flat:
        return chosen.write_flat([p._as_flat(chosen.has_confidences) for p in parses], conventions)
    if name != "auto":
        return chosen.write([parse.as_sentence() for parse in parses], conventions)
    return "".join(
        f"{format_header(p.id, p.score)}{p._inventory.auto(p._actions, p.tokens, p.tags)}\n"
        for p in parses
    )
