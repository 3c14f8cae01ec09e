"""The signs by which a dependency can be told to be right or wrong, as numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from jaxtyping import Float, Int

from xccg.ccg.design import Hypothesis
from xccg.grammar.coindexation import Dependency
from xccg.kernels import Kernel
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


@Kernel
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


def _odds(probability: Float[np.ndarray, " n"]) -> Float[np.ndarray, " n"]:
    return np.log((probability + _LEAST) / (1 - probability + _LEAST))


class Evidence(NamedTuple):
    """What the search knew of one parse."""

    found: Hypothesis
    inventory: Inventory
    """The model's, which numbers the actions of the parse's rivals and the `ranking`'s tags."""
    ranking: Ranking | None
    """Without it, a supertag is as probable as the rivals that have it."""

    def _words(self, count: int) -> tuple[Int[np.ndarray, "2 words"], Any, Any]:
        """The parse's shifts and attachments, where each rival's differ, and how far it trails."""
        found, inventory = self.found, self.inventory
        own = _read_words(*found.inventory.columns, np.array([found.actions], np.int32), count)
        if found.inventory is not inventory:
            shifts = map(inventory.shift, found.inventory.supertags_of(found.actions))
            own[0, 0] = [-1 if shift is None else shift for shift in shifts]
        if found.rivals is None or found.rivals[1][0] < IMPOSSIBLE / 2:
            return own[:, 0], np.zeros(own.shape, bool), np.zeros((1, 1))
        actions, scores = found.rivals
        exists = scores > IMPOSSIBLE / 2
        theirs = _read_words(*inventory.columns, actions[exists].astype(np.int32), count)
        return own[:, 0], theirs != own, (scores[0] - scores[exists])[:, None]

    def probabilities(self, words: int) -> Float[np.ndarray, " words"]:
        """That of the supertag of each of the sentence's `words`."""
        return self._probabilities(*self._words(words))

    def _probabilities(self, own: Any, differs: Any, behind: Any) -> Float[np.ndarray, " words"]:
        if self.ranking is None:
            return _agreement(differs[0], behind)
        is_own = self.ranking.tags == own[0, :, None]
        # A supertag that the tagger did not rank came with the input.
        return np.where(is_own.any(axis=1), (self.ranking.probability * is_own).sum(axis=1), 1.0)

    def signs(
        self, dependencies: Sequence[Dependency], words: int
    ) -> Float[np.ndarray, "dependencies signs"]:
        """The `SIGNS` of each of the parse's `dependencies`, in a sentence of so many `words`."""
        own, differs, behind = self._words(words)
        probability = self._probabilities(own, differs, behind)
        predicate = np.array([each.predicate for each in dependencies], int)
        argument = np.array([each.argument for each in dependencies], int)
        first, last = np.minimum(predicate, argument), np.maximum(predicate, argument)
        attaches = own[1, predicate] == argument
        other_tag = differs[0][:, predicate]
        contested = other_tag | differs[1][:, np.where(attaches, predicate, argument)]

        def margin(contested: Any) -> Any:
            return np.log1p(np.where(contested, behind, _WIDEST_MARGIN).min(axis=0))

        surprisal = -np.log((probability + _LEAST) / (1 + _LEAST))
        sums = np.concatenate([[0], surprisal.cumsum()])
        slots = Counter(each[:3] for each in dependencies)
        odds, distance = _odds(probability), np.log1p(last - first)
        columns: tuple[Any, ...] = (
            odds[predicate],
            margin(contested),
            -surprisal[predicate],
            odds[argument],
            margin(other_tag),
            _odds(_agreement(contested, behind)),
            _damped(sums[last] - sums[first + 1]),
            _damped(sums[np.minimum(last + 3, words)] - sums[np.maximum(first - 2, 0)]),
            _damped(sums[-1] / words),
            _damped(min(-self.found.score / words, _WIDEST_MARGIN)),
            distance,
            distance * (attaches & (argument < predicate)),
            [slots[each[:3]] > 1 for each in dependencies],
            self.found.repaired,
        )
        signs = np.empty((len(SIGNS), len(dependencies)))
        for row, column in zip(signs, columns, strict=True):
            row[:] = column
        return signs.T


def _agreement(differs: Any, behind: Float[np.ndarray, "rivals 1"]) -> Any:
    weights = np.exp(-_SHARPNESS * behind[:, 0])
    return np.minimum(weights @ ~differs / weights.sum(), 1)


def _damped(doubt: Any) -> Any:
    return np.log(0.01 + np.maximum(doubt, 0))
