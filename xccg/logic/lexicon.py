"""Reading and checking lexicon files, and choosing each word's template."""

import contextlib
import functools
import re
import tomllib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from xccg.errors import InputError
from xccg.grammar.category import Category, Functor, parse_category, positions
from xccg.grammar.ccgbank_entries import SUBJECT_CONTROL
from xccg.grammar.numerals import read_number, starts_number
from xccg.logic.context import CONDITIONS, NEIGHBOURS, SLOTS, Words
from xccg.logic.defaults import KINDS, coordination, lift, modifies_modifier, type_of
from xccg.logic.reduction import reduce
from xccg.logic.templates import Template, Value, read_template
from xccg.logic.types import TRUTH, Type
from xccg.logic.walks import symbols

BUNDLED = Path(__file__).with_name("lexicon.toml")
_ENTRIES = ("rule", "word", "silent", *KINDS)
"""The kinds of entry, in the order in which they are tried."""
_NUMBER, _ADJECTIVE = "#", "*"
Phrase = tuple[str, ...]


class Entry(NamedTuple):
    """A template, with the conditions on the word that bears it. An empty one always holds."""

    kind: str
    template: Template | None
    categories: tuple[Category, ...]
    tags: frozenset[str]
    neighbours: dict[str, frozenset[str]]
    """For each of `NEIGHBOURS` that it names, the lemmas that the word there may have."""
    when: tuple[str, ...]


@functools.lru_cache(maxsize=1 << 16)
def _fits(patterns: tuple[Category, ...], category: Category) -> bool:
    """An atom without a feature matches any feature, and the slash `|` either direction."""

    def same(a: Any, b: Any) -> bool:
        if isinstance(a, Functor) or isinstance(b, Functor):
            return type(a) is type(b) and a.slash in (b.slash, "|")
        return a.name == b.name and a.feature in (b.feature, None)

    return not patterns or any(all(map(same, positions(p), positions(category))) for p in patterns)


def _holds(entry: Entry, words: Words, i: int, category: Category) -> bool:
    return (
        (not entry.tags or words.tags[i] in entry.tags)
        and _fits(entry.categories, category)
        and all(words.key(NEIGHBOURS[at](words, i)) in own for at, own in entry.neighbours.items())
        and all(bool(CONDITIONS[c.lstrip("-")](words, i)) != (c[0] == "-") for c in entry.when)
    )


def _phrase_end(phrase: tuple[str, ...], words: Words, i: int) -> tuple[int, int] | None:
    """The index after a phrase that starts at i, and the number in it."""
    number = 1
    for part in phrase:
        if part == _NUMBER and (found := read_number(words.keys, i)):
            number, i = found
        elif part == words.key(i) or (part == _ADJECTIVE and words.tag(i)[:2] in ("JJ", "RB")):
            i += 1
        else:
            return None
    return i, number


@contextlib.contextmanager
def _at(place: object) -> Iterator[None]:
    """Turns a fault in a lexicon file into an error that names its place."""
    try:
        yield
    except ValueError as error:
        raise InputError(place, str(error)) from None
    except (AttributeError, TypeError):
        raise InputError(place, "expected tables whose values are strings") from None


def _check_names(names: Iterable[str], known: Collection[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"'{unknown[0]}' is not one of: {', '.join(known) or 'none'}")


class Lexicon:
    r"""The meanings of words: the bundled entries, together with the entries of your files.

    Args:
        *paths: TOML files in the form of `xccg/logic/lexicon.toml`. Their entries are tried before
            the bundled ones, and a later file is tried before an earlier one.

    Raises:
        XccgError: A file cannot be read, or one of its terms has the wrong type.

    Examples:
        >>> entry = r"{ words = 'vixen', category = 'N', term = '\x. fox(x) & female(x)' }"
        >>> _ = Path("mine.toml").write_text(f"word = [{entry}]")
        >>> print(formula(parse.derivation, Lexicon("mine.toml")))
        exists x1.(fox(x1) & female(x1) & exists e1.(sleep(e1) & subj(e1,x1)))
    """

    def __init__(self, *paths: str | Path) -> None:
        self.definitions: dict[str, tuple[Value, Type]] = {}
        self.lists: dict[str, list[str]] = {}
        self.facts: list[tuple[Value, set[str]]] = []
        """Axioms about words, each with the symbols that a problem must have to need it."""
        self._phrases: dict[str, list[tuple[Phrase, Entry]]] = defaultdict(list)
        self._rules: list[Entry] = []
        self._lifted = functools.lru_cache(maxsize=1 << 14)(self._compile)
        self._candidates = functools.lru_cache(maxsize=1 << 16)(self._select)
        files = {}
        for path in map(Path, (BUNDLED, *paths)):  # Every list is whole before an entry reads it.
            with _at(path):
                files[path] = data = tomllib.loads(path.read_text("utf-8-sig"))
                _check_names(data, (*_ENTRIES, "definitions", "lists", "facts"))
                for name, text in data.get("lists", {}).items():
                    self.lists[name] = [*self.lists.get(name, ()), *self._split(text)]
        for path, data in files.items():
            with _at(path):
                self._load(path, data)

    def _load(self, path: Path, data: Mapping[str, Any]) -> None:
        for name, text in data.get("definitions", {}).items():
            with _at(f"{path}, definition {name}"):
                if not re.fullmatch("[A-Z][a-zA-Z]+", name) or name in (*self.definitions, "App"):
                    raise ValueError("its name must be new, and a capitalised word")
                template = self._read(text, None)
                self.definitions[name] = template.fill(), template.type
        for name, text in data.get("facts", {}).items():
            with _at(f"{path}, fact {name}"):
                fact = self._read(text, TRUTH).fill()
                self.facts.append((fact, {symbol.name for symbol in symbols(reduce(fact))}))
        entries = []
        for kind in _ENTRIES:
            for number, fields in enumerate(data.get(kind, ()), 1):
                with _at(f"{path}, {kind} {number}"):
                    entry, phrases = self._entry(kind, fields), self._split(fields.get("words", ""))
                entries += [(tuple(phrase.split()), entry) for phrase in phrases or [""]]
        self._rules[:0] = [entry for _, entry in entries if entry.kind == "rule"]
        for phrase, entry in reversed(entries):
            if entry.kind != "rule":
                self._phrases[phrase[0] if phrase else ""].insert(0, (phrase, entry))

    def _split(self, text: str) -> list[str]:
        """The items between commas, with those of a list in place of its `@name`."""
        items = [" ".join(item.split()) for item in text.lower().split(",") if item.strip()]
        _check_names((item[1:] for item in items if item[0] == "@"), self.lists)
        return [x for item in items for x in (self.lists[item[1:]] if item[0] == "@" else [item])]

    def _read(self, text: str, wanted: Type | None, slots: Collection[str] = ()) -> Template:
        parameters = {"Compare": KINDS["comparison"]} if slots else {}
        template = read_template(text, wanted, self.definitions, parameters)
        _check_names(template.slots, slots)
        return template

    def _entry(self, kind: str, fields: Mapping[str, str]) -> Entry:
        _check_names(fields.keys(), ("words", "category", "tag", "when", "term", *NEIGHBOURS))
        when = tuple(fields.get("when", "").split())
        _check_names((name.lstrip("-") for name in when), CONDITIONS)
        categories = tuple(map(parse_category, fields.get("category", "").split()))
        types = {KINDS[kind]} if kind in KINDS else set(map(type_of, categories))
        if ("term" in fields) == (kind == "silent"):
            raise ValueError(
                "a silent entry must have no term, and every other entry must have one"
            )
        if kind != "silent" and len(types) != 1:
            raise ValueError("the entry needs a category, or several categories of the same type")
        slots = (*SLOTS, "n", "Compare")
        template = None if kind == "silent" else self._read(fields["term"], types.pop(), slots)
        if template and "Compare" in template.slots and not {"degree", "amount"} & set(when):
            raise ValueError(
                "a term that uses Compare needs the condition degree or amount in 'when'"
            )
        neighbours = {at: frozenset(self._split(fields[at])) for at in NEIGHBOURS if at in fields}
        tags = frozenset(fields.get("tag", "").split())
        return Entry(kind, template, categories, tags, neighbours, when)

    def _compile(self, category: Category, kind: str, control: bool = False) -> Template | None:
        wanted, meaning = type_of(category), KINDS.get(kind)
        if kind == "coordination":
            text: str | None = coordination(category)
            wanted, meaning = (wanted, (wanted, wanted)), KINDS["connective"]
        else:
            text = lift(category, kind, control)
        parameters = {"Meaning": meaning} if meaning else {}
        return read_template(text, wanted, self.definitions, parameters) if text else None

    def _select(self, key: str, tag: str, category: Category) -> list[tuple[Phrase, Entry]]:
        """The entries that may start at such a word: longer phrases first, then in order."""
        is_number, is_graded = starts_number(key) and tag != "NNS", tag[2:] == "R"
        starts = [key, *[_NUMBER] * is_number, *[_ADJECTIVE] * is_graded, ""]
        found = [pair for start in starts for pair in self._phrases.get(start, ())]
        return [
            (phrase, entry)
            for phrase, entry in sorted(found, key=lambda pair: -len(pair[0]))
            if phrase or (tag in (entry.tags or [tag]) and _fits(entry.categories, category))
        ]

    def _fill(self, template: Template, words: Words, i: int, **given: Any) -> Value:
        given["Compare"] = words.comparisons.get(i, (None,))[0]
        slots = template.slots
        return template.fill(*[given[s] if s in given else SLOTS[s](words, i) for s in slots])

    def _lift(self, words: Words, i: int, kind: str, meaning: Value = None) -> Value | None:
        leaf = words.leaves[i]
        template = self._lifted(leaf.category, kind, leaf.word.lower() in SUBJECT_CONTROL)
        return template and self._fill(template, words, i, Meaning=meaning)

    def _matches(self, words: Words, start: int) -> Iterator[tuple[Entry, range, int, Value]]:
        """Each entry that fits: its words, the one that bears it, and its template's value."""
        leaf = words.leaves[start]
        for phrase, entry in self._candidates(words.keys[start], leaf.pos, leaf.category):
            end, n = _phrase_end(phrase or (words.keys[start],), words, start) or (start, 0)
            span = range(start, end)
            # A determiner is on the word nearest its noun, and an operator on its phrase's head.
            heads = sorted(span, key=lambda i: modifies_modifier(words.leaves[i].category))
            for i in span[-1:] if entry.kind in ("determiner", "silent") else heads:
                if _holds(entry, words, i, words.leaves[i].category):
                    value = entry.template and self._fill(entry.template, words, i, n=n)
                    yield entry, span, i, value

    def _compare(self, words: Words, span: range, comparison: Value, by_degree: bool) -> bool:
        """Hands a comparison to the next *than* or *as*, if that has a template for it."""
        later = range(span.stop, len(words.keys))
        marks = ("than", "as") if "as" in words.keys[span.start : span.stop] else ("than",)
        if (than := next((j for j in later if words.keys[j] in marks), None)) is None:
            return False
        words.comparisons[than] = comparison, words.scale(span[-1]) if by_degree else ""
        if any("Compare" in e.template.slots for e, *_ in self._matches(words, than) if e.template):
            return True
        del words.comparisons[than]
        return False

    def _phrase_at(self, words: Words, start: int) -> list[Value]:
        """The values of a word, or of each word of the phrase that it starts."""
        for entry, span, i, value in self._matches(words, start):
            if entry.kind == "comparison":
                by_degree = words.keys[span[-1]] not in self.lists["amounts"]
                if not self._compare(words, span, value, by_degree):
                    continue
                value = self._lift(words, i, "mute")
            elif entry.kind == "silent":
                value = self._lift(words, i, "silent" if len(span) == 1 else "mute")
            elif entry.kind != "word":
                value = self._lift(words, i, entry.kind, value)
            if value:
                words.quantities.update(span if entry.kind == "determiner" else ())
                return [value if j == i else self._lift(words, j, "mute") for j in span]
        return [self._lift(words, start, "word")]

    def values(self, words: Words) -> Iterator[Value]:
        """The value of each word of a sentence, in turn."""
        start = 0
        while start < len(words.keys):
            yield from (found := self._phrase_at(words, start))
            start += len(found)

    def rule(self, category: Category, words: Words, i: int) -> Value:
        """The value of the unspoken word of this category that a rule adds before word i."""
        for entry in self._rules:
            if entry.template and _holds(entry, words, i, category):
                return self._fill(entry.template, words, i, n=1)
        return self._fill(self._lifted(category, "silent"), words, i)  # type: ignore[arg-type]

    def coordination(self, category: Category, connective: Value) -> Value:
        """The value of a connective that takes a right conjunct and then a left one."""
        return self._lifted(category, "coordination").fill(connective)  # type: ignore[union-attr]


bundled_lexicon = functools.cache(Lexicon)
