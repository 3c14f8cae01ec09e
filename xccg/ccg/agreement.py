"""Making each word's POS tag agree with the category that the parse gives it.

The tagger chooses tags before the search, which may then take a category of another kind.
"""

import functools
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Self

from xccg.ccg.design import Design, Hypothesis
from xccg.formats.upos import is_tag
from xccg.grammar.category import Category, is_modifier, is_raised, passes_head, spine, target
from xccg.shift_reduce.inventory import Inventory

_MARKS = ", . : ; `` '' ' \" ( ) -LRB- -RRB- -LSB- -RSB- LRB RRB LQU RQU HYPH NFP PUNCT"
_VERBS = {
    **dict.fromkeys(("dcl", "q", "inv"), "VBP VBZ VBD MD BES HVS"),
    **dict.fromkeys(("pss", "pt"), "VBN"),
    "b": "VB",
    "ng": "VBG",
}
"""The tags of a verb, by the feature of its clause. In each such list, the usual tag is first."""
_CLOSED = {
    **{mark: f"{mark} : {_MARKS}" for mark in ",.:;"},
    "LQU": "`` LQU ' \" PUNCT",
    "RQU": "'' RQU ' \" PUNCT",
    "LRB": "-LRB- LRB ( -LSB- PUNCT",
    "RRB": "-RRB- RRB ) -RSB- PUNCT",
    "conj": f"CC RB RBR RBS IN CCONJ SCONJ ADV ADP {_MARKS}",
    "NP[nb]/N": "DT PRP$ WDT WP PDT DET PRON",
    "NP[thr]": "EX PRON",
    r"(S[to]\NP)/(S[b]\NP)": "TO PART",
}
"""The tags of the categories that only function words and punctuation have."""
_NON_PARTICIPLES = frozenset({"VB", "VBP", "VBZ", "VBD", "MD", "AUX"})
"""These are for verbs' categories alone. A participle may also be a noun or a modifier."""
_NEUTRAL = frozenset({"SYM", "FW", "GW", "XX", "X"})
"""These say nothing of a word's role."""
_KNOWN_SHARE = 0.8
"""The rules apply if this share of a model's tags are Penn or universal ones."""


class _Rule(NamedTuple):
    barred: frozenset[str]
    """The tags that contradict a category."""
    usual: str
    """What takes their place."""


def _admitted(category: Category) -> str | None:
    """All the tags that the category admits, if it is a verb's or is in `_CLOSED`."""
    result = target(category)
    is_head = not (passes_head(category) or is_raised(category))
    if result.name == "S" and result.feature in _VERBS and is_head:
        return f"{_VERBS[result.feature]} VERB AUX"
    return _CLOSED.get(category.text)


def _usual(category: Category) -> str:
    """The usual Penn tag and universal tag of any other category."""
    result = target(category)
    if category.text == "N/N" or (result.name in ("N", "NP") and not spine(category)):
        return "NN NOUN"
    if result.feature == "intj":
        return "UH INTJ"
    if result.feature == "adj" and not is_modifier(category):
        return "JJ ADJ"
    return "RB ADV" if is_modifier(category) else "IN ADP"


def _inflected(usual: str, tag: str, word: str) -> str:
    """The form of the `usual` tag that suits the word, and what the tagger took it for."""
    word = word.lower()
    if usual == "VBP" and tag not in ("VB", "NN"):
        if tag == "VBN" or word.endswith("ed"):
            return "VBD"
        return "VBZ" if word.endswith("s") and not word.endswith("ss") else usual
    if usual in ("NN", "JJ") and tag == "VBD":
        return "VBN"
    return "NNS" if (usual, tag) == ("NN", "VBZ") else usual


class Agreement:
    """Replaces the tags that contradict their categories.

    Penn and universal tags in CCGbank's grammar follow the rules above. With other tags or another
    grammar, a category that had only one tag in training gets that tag.

    Args:
        tags: The model's POS tags. No other is ever given.
        inventory: The model's actions.
        dictionary: The shifts that each tag had in training, if the model has kept them.
    """

    def __init__(
        self, tags: Sequence[str], inventory: Inventory, dictionary: Mapping[str, Sequence[int]]
    ) -> None:
        self._tags, self._inventory, self._dictionary = frozenset(tags), inventory, dictionary
        self._is_known = sum(map(is_tag, tags)) >= _KNOWN_SHARE * len(tags) and any(
            target(category).feature == "dcl" for category in inventory.supertags
        )
        self._rule = functools.lru_cache(1 << 12)(self._make_rule)
        # A sentence with given categories has an inventory of its own.
        self._barred = functools.lru_cache(16)(self._barred_by_action)

    @classmethod
    def of(cls, design: Design) -> Self:
        """That of a model's `design`. Only the joint one has kept a dictionary."""
        return cls(design.pos_tags, design.inventory, getattr(design, "dictionary", {}))

    def __call__(self, words: Sequence[str], tags: list[str], found: Hypothesis) -> list[str]:
        """The `tags` of the `words`, mended to suit the parse that was `found`."""
        barred = self._barred(found.inventory)
        if not any(map(operator.contains, filter(None, map(barred, found.actions)), tags)):
            return tags
        shifts = (found.inventory.productions[action] for action in filter(barred, found.actions))
        return list(map(self.mended, words, tags, (shift.parent for shift in shifts)))

    def mended(self, word: str, tag: str, category: Category) -> str:
        """The `tag` of the `word`, or another if it contradicts the `category`."""
        barred, usual = self._rule(category)
        if tag not in barred:
            return tag
        form = _inflected(usual, tag, word) if self._is_known else usual
        return form if form in self._tags else usual

    def _barred_by_action(self, inventory: Inventory) -> Callable[[int], frozenset[str]]:
        """Only the set of a shift is not empty, so that `filter` finds the shifts."""
        sets = [
            frozenset() if action.children else self._rule(action.parent).barred | {""}
            for action in inventory.productions
        ]
        return [*sets, frozenset()].__getitem__

    def _make_rule(self, category: Category) -> _Rule:
        if not self._is_known:
            shift = self._inventory.shift(category)
            admitted = [tag for tag, shifts in self._dictionary.items() if shift in shifts]
            barred = self._tags.difference(admitted) if len(admitted) == 1 else frozenset()
        elif listed := _admitted(category):
            admitted = listed.split()
            barred = self._tags.difference(admitted, _NEUTRAL)
        else:
            admitted, barred = _usual(category).split(), _NON_PARTICIPLES
        usual = next((tag for tag in admitted if tag in self._tags), "")
        return _Rule(barred if usual else frozenset(), usual)
