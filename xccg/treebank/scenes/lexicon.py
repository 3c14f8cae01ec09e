"""The typed words of the scenes, read from the files beside this one, and their inflections."""

import functools
import re
import tomllib
from collections.abc import Mapping
from importlib import resources
from typing import Any, NamedTuple

Pattern = tuple[str, ...]
"""A phrase in the notation of `verbs.toml`, such as `("with", "Toy")`."""

_USES = ("count", "mass", "plural", "unique", "bare", "owned", "pairs", "pronoun")


class Kind(NamedTuple):
    """Nouns that keep the same company."""

    name: str
    nouns: Mapping[str, list[str]]
    """By their use: count, mass and so on."""
    modifiers: list[str]
    attributes: list[Pattern]
    measures: list[str]
    possessives: list[str]

    @property
    def is_human(self) -> bool:
        return self.possessives != ["its"]


class Frame(NamedTuple):
    weight: int
    verbs: list[str]
    subject: str
    complements: list[Pattern]
    adjuncts: list[Pattern]


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads(resources.files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


def _patterns(text: str) -> list[Pattern]:
    return [tuple(phrase.split()) for phrase in text.split(",") if phrase]


def _kind(name: str, fields: Mapping[str, str]) -> Kind:
    return Kind(
        name,
        {use: fields[use].split() for use in _USES if use in fields},
        fields.get("modifiers", "").split(),
        _patterns(fields.get("attributes", "")),
        fields.get("measures", "").split(),
        fields.get("possessive", "its").split(),
    )


def _suffixed(word: str, suffix: str) -> str:
    """English spelling before -s, -ed and -ing."""
    if re.search("[^aeiou]y$", word) and suffix != "ing":
        return word[:-1] + ("ies" if suffix == "s" else "ied")
    if suffix == "s":
        return word + ("es" if re.search("(s|x|z|ch|sh|^go|^do)$", word) else "s")
    if word.endswith("ie") and suffix == "ing":
        return word[:-2] + "ying"
    if word.endswith("e") and (suffix == "ed" or not word.endswith(("ee", "ye"))):
        return word[:-1] + suffix
    doubles = re.fullmatch("([^aeiou]*|squ)[aeiou][^aeiouwxy]|prefer", word)
    return word + word[-1] * bool(doubles) + suffix


class Lexicon:
    def __init__(self) -> None:
        words = _read("words")
        self.kinds = {name: _kind(name, fields) for name, fields in _read("nouns").items()}
        self.groups = {name: text.split() for name, text in words["groups"].items()}
        self.phrases = {name: _patterns(text) for name, text in words["phrases"].items()}
        self.modifiers = {
            name: (tag, text.split())
            for tag, classes in words["modifiers"].items()
            for name, text in classes.items()
        }
        self.adjectives = {w for text in words["modifiers"]["JJ"].values() for w in text.split()}
        self.manner, self.aspect, self.degree, self.numbers = (
            words[name].split() for name in ("manner", "aspect", "degree", "numbers")
        )
        self.frames = {
            table: [
                Frame(weight, verbs.split(), subject, _patterns(needed), _patterns(optional))
                for weight, verbs, subject, needed, optional in rows
            ]
            for table, rows in _read("verbs").items()
        }
        self._plurals = words["irregular"]["plurals"]
        self._irregular = {("have", "VBZ"): "has"}
        for base, past, participle in _patterns(words["irregular"]["verbs"]):
            self._irregular |= {(base, "VBD"): past, (base, "VBN"): participle}
        self._members: dict[str, frozenset[str]] = {}

    def members(self, names: str) -> frozenset[str]:
        """The kinds that alternatives such as `Human/Dog` stand for."""
        if names not in self._members:
            self._members[names] = frozenset(
                kind
                for name in names.split("/")
                for kind in (
                    self.members("/".join(self.groups[name])) if name in self.groups else [name]
                )
                if kind in self.kinds
            )
        return self._members[names]

    def plural(self, noun: str) -> str:
        return self._plurals.get(noun) or _suffixed(noun, "s")

    def inflect(self, verb: str, tag: str) -> str:
        suffix = {"VBZ": "s", "VBG": "ing", "VBD": "ed", "VBN": "ed"}.get(tag)
        return self._irregular.get((verb, tag)) or (_suffixed(verb, suffix) if suffix else verb)


@functools.cache
def read_lexicon() -> Lexicon:
    return Lexicon()
