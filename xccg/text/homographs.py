"""Contractions that, typed without their apostrophe, are spelt like another word."""

from xccg.text.tokens import Token

_VERBS = "be go get see do have take make try say start talk keep look call eat meet not just"
# The length of the first part, and the next words that show it to be a contraction.
_RULES = {
    "its": (2, "a an the my your his her our their me not been gonna too because"),
    "lets": (3, f"{_VERBS} all"),
    "ill": (1, f"{_VERBS} never probably let give send tell"),
    "id": (1, "like love rather better be have never say"),
}
_SPELLINGS = {
    spelling: (cut, frozenset(followers.split()))
    for word, (cut, followers) in _RULES.items()
    for spelling in (word, word.title())
}
_ANYWHERE = frozenset({"its", "Its"})
"""The others count only at the start of a sentence: *whoever lets go*, *those who are ill get*."""
_COMPOUNDS = frozenset({"-", "‐", "‑", "priori", "posteriori", "cappella"})
"""These show that the next word is part of a modifier: *its not-so-new roof*."""


def split_homographs(sentence: list[Token]) -> list[Token]:
    """Cuts *its* in *its a shame*, and *lets* in *lets go*. The list is changed in place."""
    places = [at for at, token in enumerate(sentence) if token.word in _SPELLINGS]
    for at in reversed(places):
        word, start, end = sentence[at]
        cut, followers = _SPELLINGS[word]
        after, then, *_ = [token.word for token in sentence[at + 1 : at + 3]] + ["", ""]
        if (at == 0 or word in _ANYWHERE) and after in followers and then not in _COMPOUNDS:
            middle = start + cut
            sentence[at : at + 1] = Token(word[:cut], start, middle), Token(word[cut:], middle, end)
    return sentence
