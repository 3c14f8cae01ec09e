"""English whole numbers, in digits or in words."""

import re
from collections.abc import Sequence

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = {word: n for n, word in enumerate(_UNITS.split())}
_SMALL |= {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
_LARGE = {"dozen": 12, "hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_DIGITS = re.compile(r"[0-9]{1,15}|[0-9]{1,3}(,[0-9]{3}){1,4}")


def starts_number(word: str) -> bool:
    return word in _SMALL or word in _LARGE or word[:1].isdigit()


def read_number(words: Sequence[str], start: int) -> tuple[int, int] | None:
    """The number that starts at an index of some words in lower case, and the index after it.

    A number that is hyphenated to another word, as in *four - legged*, is not one.
    """
    total, group, end = 0, 0, start
    for i, word in enumerate(words[start:], start):
        last = words[end - 1] if end else ""
        if i == start and _DIGITS.fullmatch(word):
            group = int(word.replace(",", ""))
        elif word in _SMALL and (i == start or last in _LARGE or last in _TENS.split()):
            group += _SMALL[word]
        elif word in _LARGE and (i > start or not starts_number(last)):  # Not in "2.5 million".
            group = (group or 1) * _LARGE[word]
            total, group = (total + group, 0) if _LARGE[word] > 100 else (total, group)
        elif i == end > start and (word == "-" or (word == "and" and last in _LARGE)):
            continue
        else:
            break
        end = i + 1
    return (total + group, end) if end > start and "-" not in words[end : end + 1] else None
