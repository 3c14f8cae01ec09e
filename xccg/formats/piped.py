"""The fields that other tools put before a token's category, as in `word|lemma|POS|entity`."""

import re

from xccg.formats.lemmas import lemma
from xccg.formats.upos import is_tag

_SPAN_LABEL = re.compile(r"O|[BIESLU]-[A-Z][\w-]*")
_BARE_LABEL = re.compile(r"[A-Z][A-Z_]+|[_-]")
_MOST_LABELS = 2


def _has_label(fields: list[str]) -> bool:
    """Whether the last field is a chunk or an entity."""
    *_, before, last = fields
    follows_tag = is_tag(before) or bool(_SPAN_LABEL.fullmatch(before))
    is_bare = last == "XX" or (not is_tag(last) and bool(_BARE_LABEL.fullmatch(last)))
    return bool(_SPAN_LABEL.fullmatch(last)) or (follows_tag and is_bare)


def word_and_pos(text: str) -> tuple[str, str]:
    """Reads `word|POS`, with a lemma between the two, and a chunk and an entity after, or without.

    Nothing escapes a pipe in a word. So a field is a lemma only if labels follow the tag, or if it
    is the word's lemma as far as can be told.
    """
    fields = text.split("|")
    size = len(fields)
    while len(fields) > max(2, size - _MOST_LABELS) and _has_label(fields):
        fields.pop()
    *names, pos = fields
    half = len(names) // 2
    word, base = "|".join(names[:half]), "|".join(names[half:])
    is_paired = word and base and len(names) % 2 == 0
    if is_paired and (len(fields) < size or base.lower() in (word.lower(), lemma(word, pos))):
        return word, pos
    return "|".join(names), pos
