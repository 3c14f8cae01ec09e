"""EVALB's parameter files (`.prm`)."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from xccg.errors import InputError
from xccg.formats.textfile import place, read_lines
from xccg.grammar.tree import NULL, ROOT

_NUMBERS = ("DEBUG", "MAX_ERROR", "CUTOFF_LEN", "LABELED")
_LABELS = ("DELETE_LABEL", "DELETE_LABEL_FOR_LENGTH", "QUOTE_LABEL")
_ARITY = dict.fromkeys((*_NUMBERS, *_LABELS), 1) | {"EQ_LABEL": 2, "EQ_WORD": 2}


class Parameters(NamedTuple):
    cutoff: int
    """Sentences up to this length get a summary of their own."""
    labelled: bool
    deleted: frozenset[str]
    """Brackets with these labels are not scored, and words with these tags are removed."""
    uncounted: frozenset[str]
    """Words with these tags do not count towards the length."""
    equal_labels: Mapping[str, str]
    """Maps labels that count as equal to one of them."""
    equal_words: Mapping[str, str]
    quotes: frozenset[str] = frozenset()
    """A quote with two of these tags, of which only one is deleted, is kept in both trees."""


COLLINS = Parameters(
    cutoff=40,
    labelled=True,
    deleted=frozenset({ROOT, NULL, ",", ":", "``", "''", "."}),
    uncounted=frozenset({NULL}),
    equal_labels={"PRT": "ADVP"},
    equal_words={},
)
"""The settings of `COLLINS.prm`, under which Penn Treebank results are reported."""


def _classes(pairs: list[list[str]]) -> dict[str, str]:
    first: dict[str, str] = {}
    for a, b in pairs:
        a, b = first.get(a, a), first.get(b, b)
        first = {name: a if to == b else to for name, to in first.items()} | {b: a}
    return first


def read_parameters(path: str | Path) -> Parameters:
    """`DEBUG` and `MAX_ERROR` are accepted and ignored: scoring never stops early."""
    settings: dict[str, list[list[str]]] = {key: [] for key in _ARITY}
    for number, line in read_lines(path):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        key, *values = line.split()
        if key not in _ARITY:
            raise InputError(place(path, number), f"{key[:30]!r} is not an EVALB parameter")
        if len(values) != _ARITY[key]:
            wanted = "one value" if _ARITY[key] == 1 else "two values"
            raise InputError(place(path, number), f"{key} takes {wanted}, not {len(values)}")
        if key in _NUMBERS and not (values[0].isdecimal() and len(values[0]) < 10):
            raise InputError(place(path, number), f"{key} takes a number, not {values[0][:30]!r}")
        settings[key].append(values)
    if not any(settings.values()):
        raise InputError(place(path), "holds no EVALB parameters")
    numbers = {key: int(value) for key in _NUMBERS for (value,) in settings[key]}
    return Parameters(
        cutoff=numbers.get("CUTOFF_LEN", COLLINS.cutoff),
        labelled=bool(numbers.get("LABELED", 1)),
        deleted=frozenset(label for (label,) in settings["DELETE_LABEL"]),
        uncounted=frozenset(label for (label,) in settings["DELETE_LABEL_FOR_LENGTH"]),
        equal_labels=_classes(settings["EQ_LABEL"]),
        equal_words=_classes(settings["EQ_WORD"]),
        quotes=frozenset(label for (label,) in settings["QUOTE_LABEL"]),
    )
