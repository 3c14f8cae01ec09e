"""The signs by which a dependency can be told to be right or wrong, as numbers."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from xccg.ccg.design import Hypothesis
from xccg.grammar.coindexation import Dependency
from xccg.kernels import Brief
from xccg.search.lattice import NO_STEP
from xccg.search.system import IMPOSSIBLE
from xccg.shift_reduce.inventory import Inventory, Kind
from xccg.tagger.tagging import Ranking

SIGNS = (
    "predicate_odds",  # Of its supertag.
    "margin",  # How far behind the best rival is that has another supertag or attachment there.
    "predicate_probability",
    "argument_odds",
    "supertag_margin",
    "agreement_odds",  # Of the rivals that have that supertag and that attachment.
    "doubt_between",  # The surprisal of the supertags between the two words.
    "doubt_around",  # Likewise, from two words before the first to two after the second.
    "doubt_overall",
    "parser_doubt",
    "distance",
    "distance_back",  # The distance, if the predicate attaches to an argument on its left.
    "shares_slot",  # Whether the slot has several arguments, as in coordination.
    "repaired",
)
_SHARPNESS = 0.5
"""Multiplies the rivals' scores before they are renormalised, since the parser is too sure."""
_WIDEST_MARGIN = 12.0
_LEAST = 1e-3


@Brief
def _read_words(kind: Any, head: Any, actions: Any, words: int) -> Any:
    """For each sequence of `actions`, the shift of each word, and the word that it attaches to."""
    found, stack = np.full((2, len(actions), words), -1, np.int32), np.empty(words, np.int32)
    for entry in range(len(actions)):
        word = size = 0
        for action in actions[entry]:
            if action != NO_STEP and kind[action] == Kind.SHIFT:
                found[0, entry, word], stack[size] = action, word
                word, size = word + 1, size + 1
            elif action != NO_STEP and kind[action] == Kind.REDUCE:
                size -= 1
                governor, dependent = stack[size - 1 + head[action]], stack[size - head[action]]
                found[1, entry, dependent], stack[size - 1] = governor, governor
    return found


def _odds(probability: float) -> float:
    return math.log((probability + _LEAST) / (1 - probability + _LEAST))


def _damped(doubt: float) -> float:
    return math.log(0.01 + max(doubt, 0.0))


class _Rivals(NamedTuple):
    """A parse and its rivals, as `_read_words` gives them."""

    own: Int[np.ndarray, "2 words"]
    theirs: Int[np.ndarray, "2 rivals words"]
    behind: Float[np.ndarray, " rivals"]
    """How far each rival's score is below the best."""


def _contest(rivals: _Rivals, tagged: int, attached: int) -> tuple[float, float]:
    """How far behind the best rival is that differs, and the share of the rivals that agree.

    A rival differs in the supertag of the word `tagged`, or in the attachment of the word
    `attached` unless that is negative.
    """
    own, theirs, behind = rivals
    margin, agreeing, total = _WIDEST_MARGIN, 0.0, 0.0
    for i in range(len(behind)):
        weight = math.exp(-_SHARPNESS * behind[i])
        total += weight
        moves = attached >= 0 and theirs[1, i, attached] != own[1, attached]
        if moves or theirs[0, i, tagged] != own[0, tagged]:
            margin = min(margin, behind[i])
        else:
            agreeing += weight
    return math.log1p(margin), agreeing / total


@Brief
def _probabilities(shifts: Any, tags: Any, probability: Any) -> Any:
    """That of each word's shift. A supertag that the tagger did not rank came with the input."""
    found = np.ones(len(shifts))
    for word in range(len(shifts)):
        for rank in range(tags.shape[1] - 1, -1, -1):
            if tags[word, rank] == shifts[word]:
                found[word] = probability[word, rank]
    return found


@Brief
def _signs(rivals: Any, probability: Any, links: Any, score: float, repaired: float) -> Any:
    """The `SIGNS` of `links`, each of which has a predicate, a slot and an argument, in order."""
    words, signs = len(probability), np.empty((len(links), len(SIGNS)))
    sums = np.zeros(words + 1)  # Of the surprisals before each word.
    for word in range(words):
        sums[word + 1] = sums[word] - math.log((probability[word] + _LEAST) / (1 + _LEAST))
    for i in range(len(links)):
        predicate, slot, argument = links[i, 0], links[i, 1], links[i, 2]
        first, last = min(predicate, argument), max(predicate, argument)
        attaches = rivals.own[1, predicate] == argument
        margin, agreement = _contest(rivals, predicate, predicate if attaches else argument)
        sharing = 0
        for j in range(max(i - 1, 0), min(i + 2, len(links))):
            sharing += links[j, 0] == predicate and links[j, 1] == slot
        row = (
            _odds(probability[predicate]),
            margin,
            sums[predicate] - sums[predicate + 1],
            _odds(probability[argument]),
            _contest(rivals, predicate, -1)[0],
            _odds(agreement),
            _damped(sums[last] - sums[first + 1]),
            _damped(sums[min(last + 3, words)] - sums[max(first - 2, 0)]),
            _damped(sums[words] / words),
            _damped(min(-score / words, _WIDEST_MARGIN)),
            math.log1p(last - first),
            math.log1p(last - first) * (attaches and argument < predicate),
            1.0 * (sharing > 1),
            repaired,
        )
        for column in range(len(row)):
            signs[i, column] = row[column]
    return signs


class Evidence(NamedTuple):
    """What the search knew of one parse."""

    found: Hypothesis
    inventory: Inventory
    """The model's, which numbers the actions of the parse's rivals and the `ranking`'s tags."""
    ranking: Ranking | None
    """Without it, a supertag is as probable as the rivals that have it."""

    def _rivals(self, words: int) -> _Rivals:
        found, inventory = self.found, self.inventory
        own = _read_words(*found.inventory.columns, np.array([found.actions], np.int32), words)
        if found.inventory is not inventory:
            shifts = map(inventory.shift, found.inventory.supertags_of(found.actions))
            own[0, 0] = [-1 if shift is None else shift for shift in shifts]
        if found.rivals is None or found.rivals[1][0] < IMPOSSIBLE / 2:
            return _Rivals(own[:, 0], own, np.zeros(1))
        actions, scores = found.rivals
        exists = scores > IMPOSSIBLE / 2
        theirs = _read_words(*inventory.columns, actions[exists].astype(np.int32), words)
        return _Rivals(own[:, 0], theirs, np.subtract(scores[0], scores[exists], dtype=float))

    def probabilities(self, words: int) -> Float[np.ndarray, " words"]:
        """That of the supertag of each of the sentence's `words`."""
        return self._probabilities(self._rivals(words))

    def _probabilities(self, rivals: _Rivals) -> Float[np.ndarray, " words"]:
        shifts = rivals.own[0]
        if self.ranking is None:
            return np.array([_contest(rivals, word, -1)[1] for word in range(len(shifts))])
        return _probabilities(shifts, self.ranking.tags, self.ranking.probability)

    def signs(
        self, dependencies: Sequence[Dependency], words: int
    ) -> Float[np.ndarray, "dependencies signs"]:
        """The `SIGNS` of the parse's sorted `dependencies`, in a sentence of so many `words`."""
        rivals, found = self._rivals(words), self.found
        numbers = [n for each in dependencies for n in (each.predicate, each.slot, each.argument)]
        links, probability = np.array(numbers, int).reshape(-1, 3), self._probabilities(rivals)
        return _signs(rivals, probability, links, float(found.score), float(found.repaired))
