"""Corrections: the parser's JSON, in which a user has marked some parts as right or wrong."""

import difflib
import functools
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from xccg.errors import InputError
from xccg.formats.auto import read_category
from xccg.formats.textfile import place, read_lines
from xccg.grammar.category import Category, argument_positions, matches
from xccg.grammar.coindexation import Dependency
from xccg.grammar.derivation import Derivation, spanned

MARK = "correct"
_MOST_SLOTS = 16
_BETWEEN = re.compile(r"(?:\s+|#.*)*")


def _fits(category: Category, pattern: Category | None) -> bool:
    return pattern is None or matches(category, pattern)


class DependencyMark(NamedTuple):
    """Says whether a word is an argument of another. A category or slot of None matches any."""

    predicate: int
    category: Category | None
    slot: int | None
    argument: int
    correct: bool

    def is_among(self, dependencies: Iterable[Dependency]) -> bool:
        """Whether any of a parse's `dependencies` is the one that is marked."""
        return any(
            (each.predicate, each.argument) == (self.predicate, self.argument)
            and self.slot in (None, each.slot)
            and _fits(each.category, self.category)
            for each in dependencies
        )


class SpanMark(NamedTuple):
    """Says whether a run of words is a constituent. A category of None matches any."""

    start: int
    end: int
    category: Category | None
    correct: bool
    lexical: bool = False
    """Whether it is about a word's own category, and not what a unary rule makes of that."""

    def is_in(self, derivation: Derivation) -> bool:
        """Whether the `derivation` has the constituent that is marked."""
        return any(
            (start, end) == self[:2] and _fits(node.category, self.category)
            for node, start, end, children in spanned(derivation)
            if not (self.lexical and children)
        )


class Corrections(NamedTuple):
    """The marks of one sentence. Whatever has no mark is not judged."""

    place: str
    words: list[str]
    dependencies: list[DependencyMark]
    spans: list[SpanMark]
    supertags: dict[int, Category]
    """The lexical categories that the marks imply, by the word's position."""
    offsets: list[tuple[int, int]] | None = None
    """Where the words lay in the raw text, if that is what was parsed."""

    @property
    def size(self) -> int:
        return len(self.dependencies) + len(self.spans)

    def agreements(self, derivation: Derivation, dependencies: Iterable[Dependency]) -> int:
        """How many marks a parse agrees with, given its `derivation` and its `dependencies`."""
        found = list(dependencies)
        return sum(mark.is_among(found) == mark.correct for mark in self.dependencies) + sum(
            mark.is_in(derivation) == mark.correct for mark in self.spans
        )


def _object(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise ValueError(f"expected an object, not {item!r:.40}")
    return item


@functools.lru_cache(maxsize=256)  # Every token, node and dependency has the same few keys.
def _resembles_a_mark(key: str) -> bool:
    return bool(difflib.get_close_matches(key.lower(), [MARK, "wrong", "right"], cutoff=0.75))


def _mark(item: Any, required: bool = False) -> bool | None:
    """An object's mark. One that the user added is `required` to have a mark."""
    for key in _object(item).keys() - {MARK}:
        if _resembles_a_mark(key):
            raise ValueError(f'"{key}" is not a mark; write "{MARK}": true or "{MARK}": false')
    if not isinstance(mark := item.get(MARK), bool) and (required or mark is not None):
        what = (
            f"{json.dumps(item):.80}"
            if mark is None
            else f"{json.dumps(mark):.40} is not a mark; it"
        )
        raise ValueError(f'{what} needs "{MARK}": true or "{MARK}": false')
    return mark


def _check_keys(item: dict[str, Any], known: str) -> None:
    if unknown := sorted(item.keys() - {MARK, *known.split()}):
        raise ValueError(f'"{unknown[0]}" is not among the keys {", ".join(known.split())}')


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(item := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f'"{key}" comes twice in one object')
    return item


def _number(name: str, value: Any, least: int, most: int) -> int:
    if type(value) is not int or not least <= value <= most:
        raise ValueError(f'"{name}" must be a number from {least} to {most}, not {value!r:.40}')
    return value


def _category(item: dict[str, Any]) -> Category | None:
    return None if item.get("category") is None else read_category(str(item["category"]))


def _dependency(item: dict[str, Any], correct: bool, words: int) -> DependencyMark:
    _check_keys(item, "predicate argument category slot rule confidence")
    ends = [_number(name, item.get(name), 0, words - 1) for name in ("predicate", "argument")]
    category, slot = _category(item), item.get("slot")
    most = len(argument_positions(category)) if category else _MOST_SLOTS
    if not most:
        raise ValueError(f"a word of category {category} takes no argument")
    slot = None if slot is None else _number("slot", slot, 1, most)
    return DependencyMark(ends[0], category, slot, ends[1], correct)


def _span(item: dict[str, Any], correct: bool, words: int) -> SpanMark:
    if not isinstance(span := item.get("span"), list) or len(span) != 2:
        raise ValueError(f'"span" must be [start, end], not {span!r:.40}')
    start = _number("start", span[0], 0, words - 1)
    end = _number("end", span[1], start + 1, words)
    return SpanMark(start, end, _category(item), correct, item.get("children") == [])


def _corrections(record: Any, where: str) -> Corrections:
    if (all_right := _mark(record)) is False:
        raise ValueError("an entire parse cannot be marked wrong; mark the parts that are wrong")
    read = "tokens", "derivation", "dependencies", "spans", MARK
    for key in record.keys() - read:
        if f'"{MARK}":' in json.dumps(record[key]):
            raise ValueError(f'"{key}" holds marks, which belong in {", ".join(read[:-1])}')
    tokens, listed = record["tokens"], record.get("dependencies", [])
    words = [_object(token)["word"] for token in tokens]
    if not all(isinstance(word, str) and word for word in words):
        raise ValueError('each token needs a "word" that is a string')
    # What the parser wrote has a rule, so a dependency without one was added by the user.
    marked = [(d, _mark(d, not all_right and "rule" not in _object(d))) for d in listed]
    dependencies = [
        _dependency(item, mark is not False, len(words))
        for item, mark in marked
        if all_right or mark is not None
    ]
    nodes = [
        (token | {"span": [i, i + 1], "children": []}, _mark(token))
        for i, token in enumerate(tokens)
    ]
    nodes += [(node, _mark(node)) for node in record.get("derivation", [])]
    nodes += [(span, _mark(span, required=True)) for span in record.get("spans", [])]
    for span in record.get("spans", []):
        _check_keys(span, "span category")
    spans = [_span(item, mark, len(words)) for item, mark in nodes if mark is not None]

    implied: list[tuple[int, Any]] = [
        (d.predicate, d.category) for d in dependencies if d.correct and d.category
    ]
    implied += [(s.start, s.category) for s in spans if s.correct and s.lexical and s.category]
    if all_right:
        unmarked = ((i, token) for i, token in enumerate(tokens) if token.get(MARK) is None)
        implied += [(i, category) for i, token in unmarked if (category := _category(token))]
    supertags: dict[int, Any] = {}
    for word, category in implied:
        if matches(category, other := supertags.get(word, category)):
            supertags[word] = category
        elif not matches(other, category):
            raise ValueError(f"word {word} is marked right as both {other} and {category}")
    offsets = [(token.get("start"), token.get("end")) for token in tokens]
    is_raw = all(type(offset) is int for pair in offsets for offset in pair)
    return Corrections(where, words, dependencies, spans, supertags, offsets if is_raw else None)


def _records(path: str | Path) -> Iterator[tuple[Any, str]]:
    """Each object and its place, whether it is on one line, indented by an editor, or in a list."""
    text = "\n".join(line for _, line in read_lines(path))
    at, line, counted = 0, 1, 0
    while (at := _BETWEEN.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = json.JSONDecoder(object_pairs_hook=_without_repeats).raw_decode(text, at)
        except json.JSONDecodeError as error:
            cause = f"malformed JSON: {error.msg} (column {error.colno})"
            raise InputError(place(path, error.lineno), cause) from None
        except (RecursionError, ValueError) as error:
            raise InputError(place(path, line), f"malformed JSON: {error}") from None
        if isinstance(value, list):
            yield from ((v, f"{place(path, line)}, item {i}") for i, v in enumerate(value, 1))
        else:
            yield value, place(path, line)


def _merged(first: Corrections, second: Corrections) -> Corrections:
    """The marks of two parses of one sentence, as in an n-best list."""
    return first._replace(
        place=first.place if first.size else second.place,
        dependencies=list(dict.fromkeys(first.dependencies + second.dependencies)),
        spans=list(dict.fromkeys(first.spans + second.spans)),
        supertags=first.supertags | second.supertags,
    )


def read_corrections(path: str | Path) -> list[Corrections]:
    """The distinct sentences of a file of parses in JSON, with their marks. It must have one."""
    sentences: dict[tuple[str, ...], Corrections] = {}
    for record, where in _records(path):
        try:
            own = _corrections(record, where)
            sentences[tuple(own.words)] = own = _merged(sentences.get(tuple(own.words), own), own)
            marks: set[Any] = {*own.dependencies, *own.spans}
            if len({mark._replace(correct=True) for mark in marks}) < len(marks):
                raise ValueError("the same dependency or span is marked both right and wrong")
        except KeyError as error:
            raise InputError(where, f"not a parse: {error} is missing") from None
        except TypeError as error:
            raise InputError(where, f"not a parse: {error}") from None
        except ValueError as error:
            raise InputError(where, str(error)) from None
    if not any(sentence.size for sentence in sentences.values()):
        cause = f'has no corrections; add "{MARK}": true or "{MARK}": false to some dependencies'
        raise InputError(path, cause)
    return [sentence for sentence in sentences.values() if sentence.words]
