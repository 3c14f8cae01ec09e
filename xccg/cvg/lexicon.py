"""The probability of a word given its tag, for words seen and unseen."""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Float, Int

from xccg.text.forms import capitalisation, normalise

_RARE = 3
"""Words seen at most this often stand for the words that were never seen."""
_SUFFIX = 3
_HIDDEN = " "
# Each estimate is smoothed towards a coarser one, which weighs as much as this many tokens.
_SIGNATURE_PRIOR, _CASE_PRIOR, _WORD_PRIOR, _SPLIT_PRIOR = 8.0, 1.0, 0.5, 2.0


def signature(form: str) -> str:
    """A stand-in for a word that gives only its shape and its ending. No word looks like one."""
    if form.startswith(_HIDDEN):
        return form
    marks = "".join(mark if mark in form else "_" for mark in "0-")
    return f"{_HIDDEN}{capitalisation(form)}{marks}{form.lower()[: -_SUFFIX - 1 : -1]}"


def _backoffs(form: str) -> list[str]:
    """Ever finer classes of the word: its shape, then with each further letter of its ending."""
    full = signature(form)
    return [full[:length] for length in range(4, len(full) + 1)]


class Lexicon:
    """Scores by Bayes's rule: P(word | symbol) = P(symbol | word) P(word) / P(symbol)."""

    def __init__(self, counts: Mapping[tuple[str, int], int], tags: Int[np.ndarray, " symbol"]):
        """`counts` are of (normal form, tag symbol), and `tags` gives each symbol's plain tag."""
        self._tags = tags
        self._size = int(tags.max()) + 1
        self._entries: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._cases: dict[str, list[tuple[int, int]]] = defaultdict(list)
        self._classes: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for (form, symbol), count in counts.items():
            self._entries[form].append((symbol, count))
            self._cases[form.lower()].append((symbol, count))
        for form, entries in self._entries.items():
            if form.startswith(_HIDDEN) or sum(count for _, count in entries) <= _RARE:
                for name in ["", *_backoffs(form)]:
                    self._classes[name] += entries
        totals = self._dense([(symbol, count) for (_, symbol), count in counts.items()]) + 0.01
        self._totals = totals
        # Rare words show how an unseen word's tag splits: never as a form of "be", for example.
        unseen = self._dense(self._classes[""]) + 10 * totals / totals.sum()
        self._unseen_tag = self._by_tag(unseen) / unseen.sum()
        split = unseen + totals / self._by_tag(totals)[tags]
        self._unseen_split = split / self._by_tag(split)[tags]
        self._class_counts = functools.lru_cache(1 << 14)(self._count_class)
        self._lookup = functools.lru_cache(1 << 14)(self._estimate)

    def _dense(self, entries: Sequence[tuple[int, int]]) -> Float[np.ndarray, " symbol"]:
        symbols, counts = np.array(entries, np.int64).reshape(-1, 2).T
        return np.bincount(symbols, counts, len(self._tags)).astype(float)  # Even with no entries.

    def _by_tag(self, counts: Float[np.ndarray, " symbol"]) -> Float[np.ndarray, " tag"]:
        return np.bincount(self._tags, counts, self._size)

    def _count_class(self, name: str) -> Float[np.ndarray, " tag"]:
        return self._by_tag(self._dense(self._classes.get(name, ())))

    def _estimate(self, form: str, initial: bool) -> tuple[np.ndarray, np.ndarray]:
        seen = self._dense(self._entries.get(form, ()))
        seen_tags = self._by_tag(seen)
        any_case = self._by_tag(self._dense(self._cases.get(form.lower(), ())))
        evidence = [(self._class_counts(name), _SIGNATURE_PRIOR) for name in _backoffs(form)]
        # Inside a sentence a capital says something, so other spellings count for little there.
        if not initial and form != form.lower():
            any_case = any_case / (1 + any_case.sum())
        tag = self._unseen_tag
        for counts, prior in [*evidence, (any_case, _CASE_PRIOR), (seen_tags, _WORD_PRIOR)]:
            tag = (counts + prior * tag) / (counts.sum() + prior)
        split = (seen + _SPLIT_PRIOR * self._unseen_split) / (seen_tags + _SPLIT_PRIOR)[self._tags]
        rest = split * max(seen.sum(), 1) / self._totals
        return np.log(tag, dtype=np.float32), np.log(rest, dtype=np.float32)

    def scores(
        self, words: Sequence[str]
    ) -> tuple[Float[np.ndarray, "word tag"], Float[np.ndarray, "word symbol"]]:
        """log P(tag | word), and what must be added to it to give log P(word | symbol)."""
        rows = [self._lookup(normalise(word), i == 0) for i, word in enumerate(words)]
        return np.array([tag for tag, _ in rows]), np.array([rest for _, rest in rows])
