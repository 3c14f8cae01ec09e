"""The fields that other tools put before a token's category, as in `word|lemma|POS|entity`."""

import re
from collections.abc import Sequence

from xccg.formats.upos import is_tag
from xccg.grammar.lemmas import lemma

_SPAN_LABEL = re.compile(r"O|[BIESLU]-[A-Za-z][\w-]*")
_BARE_LABEL = re.compile(r"[A-Z][A-Z_]+|[_-]")
_MOST_LABELS = 2


def _has_label(fields: list[str]) -> bool:
    """Whether the last field is a chunk or an entity."""
    *_, before, last = fields
    follows_tag = is_tag(before) or before == "_" or bool(_SPAN_LABEL.fullmatch(before))
    is_bare = last == "XX" or (not is_tag(last) and bool(_BARE_LABEL.fullmatch(last)))
    return bool(_SPAN_LABEL.fullmatch(last)) or (follows_tag and is_bare)


def _word_and_pos(text: str, has_lemma: bool = False) -> tuple[str, str, bool]:
    """Also says whether it dropped a lemma."""
    fields = text.split("|")
    size = len(fields)
    while len(fields) > max(2, size - _MOST_LABELS) and _has_label(fields):
        fields.pop()
    *names, pos = fields
    half = len(names) // 2
    word, base = "|".join(names[:half]), "|".join(names[half:])
    is_paired = word and base and len(names) % 2 == 0
    has_lemma = has_lemma or len(fields) < size
    if is_paired and (has_lemma or base.lower() in (word.lower(), lemma(word, pos))):
        return word, pos, True
    return "|".join(names), pos, False


def words_and_tags(tokens: Sequence[str]) -> list[tuple[str, str]]:
    """Reads `word|POS`, with a lemma between the two, and a chunk and an entity after, or without.

    Nothing escapes a pipe in a word. So a sentence has lemmas only if, in one of its tokens, labels
    follow the tag or the field is the word's lemma as far as can be told.
    """
    found = list(map(_word_and_pos, tokens))
    if any(has_lemma for _, _, has_lemma in found):
        found = [_word_and_pos(token, has_lemma=True) for token in tokens]
    return [(word, pos) for word, pos, _ in found]
