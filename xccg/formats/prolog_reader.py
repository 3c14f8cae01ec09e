"""Reading Boxer's and the PMB's Prolog, and C&C's and EasyCCG's with its words in `w` facts."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from xccg.errors import InputError
from xccg.formats import escaping
from xccg.formats.auto import read_category
from xccg.formats.dialect import Malformed, read_node
from xccg.formats.prolog import ADDED, ATOM_NAMES, NOTE
from xccg.formats.textfile import place, read_lines
from xccg.grammar.category import CategoryError
from xccg.grammar.derivation import NO_POS, Derivation, Leaf, Sentence, Unparsed

_ESCAPE = r"\\x[0-9a-fA-F]{1,6}\\|\\.|''"
_QUOTED = rf"'(?:{_ESCAPE}|[^'\\])*+'"
_END = ". "
"""A full stop ends a fact only before white space or a comment. Any other is a category."""
_TOKEN = re.compile(rf"%.*|{_QUOTED}|\w+\(?|\S")
_ATOM = re.compile(rf"(?P<colon>:)?(?P<name>{_QUOTED}|\w+)")
_UNPARSED = re.compile(r"% (?P<id>\S+) is not parsed: (?P<reason>.*)")
_UNESCAPED = {"''": "'", "\\'": "'", "\\\\": "\\", '\\"': '"', "\\n": "\n", "\\t": "\t"}
_ATOMS = {name: atom for atom, name in ATOM_NAMES.items()} | {"semicolon": ";"}


@dataclass
class _Term:
    """`name(…)`. An argument that is not itself such a term, such as a category, stays text."""

    name: str
    texts: list[str] = field(default_factory=list)
    terms: list[_Term] = field(default_factory=list)


def is_prolog(line: str) -> bool:
    """Whether a file that starts with this line is in this format."""
    return line.startswith(("%", ":-", "ccg("))


def _unquoted(text: str) -> str:
    """An unknown escape stays, since the older kind does not double a category's backslashes."""

    def unescape(match: re.Match[str]) -> str:
        if len(match[0]) > 2 and (code := int(match[0][2:-1], 16)) <= sys.maxunicode:
            return chr(code)
        return _UNESCAPED.get(match[0], match[0])

    return re.sub(_ESCAPE, unescape, text[1:-1]) if text.startswith("'") else text


def _category(text: str) -> str:
    """In AUTO's notation."""

    def atom(match: re.Match[str]) -> str:
        name = match["name"]
        if match["colon"]:
            return "" if name[0].isupper() or name[0] == "_" else f"[{_unquoted(name)}]"
        return _unquoted(name) if name[0] == "'" else _ATOMS.get(name, name.upper())

    return _ATOM.sub(atom, text)


def _term(tokens: list[str]) -> _Term:
    if len(tokens[0]) == 1 or not tokens[0].endswith("("):
        raise Malformed(f"expected a fact such as ccg(…), found {tokens[0][:30]!r}")
    outer = _Term("")
    open_terms, text, brackets = [outer], "", 0
    for token in tokens:
        if outer.terms and len(open_terms) == 1:
            raise Malformed(f"{token[:30]!r} follows the fact")
        if len(token) > 1 and token.endswith("("):
            if text:
                raise Malformed(f"expected a comma before {token[:30]!r}")
            open_terms[-1].terms.append(term := _Term(token[:-1]))
            open_terms.append(term)
        elif token in ",)" and not brackets:
            if text:
                open_terms[-1].texts.append(text)
            if token == ")":
                open_terms.pop()
            text = ""
        elif token == "'":
            raise Malformed("a quotation mark is not closed")
        else:
            text += token
            brackets += (token in "([") - (token in ")]")
    if len(open_terms) > 1:
        raise Malformed("a bracket is not closed")
    return outer.terms[0]


def _tokens(line: str) -> Iterator[str]:
    for token in _TOKEN.finditer(line := line + " "):
        ends = token[0] == "." and (line[token.end()].isspace() or line[token.end()] == "%")
        yield _END if ends else token[0]


def _facts(path: str | Path) -> Iterator[tuple[str, _Term | Unparsed]]:
    tokens: list[str] = []
    where = ""
    for number, line in read_lines(path):
        if not tokens and (failure := _UNPARSED.match(line)):
            yield where, Unparsed(failure["id"], failure["reason"])
        if not tokens and line.startswith(NOTE):
            yield where, _Term(NOTE, line.removeprefix(NOTE).split())
        for token in () if line.startswith("#") else _tokens(line):
            if not tokens:
                where = place(path, number)
            if token == _END:
                try:
                    if tokens and tokens[:2] != [":", "-"]:
                        yield where, _term(tokens)
                except Malformed as error:
                    raise InputError(where, f"malformed Prolog: {error}") from None
                tokens = []
            elif not token.startswith("%"):
                tokens.append(token)
    if tokens:
        raise InputError(where, "malformed Prolog: the file ends inside a fact")


def _pos_among(attributes: str) -> str:
    """The tag in a list such as `[lemma:'owl',pos:'NNS']`."""
    tokens = _TOKEN.findall(attributes)
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return next((_unquoted(value) for *key, value in triples if key == ["pos", ":"]), NO_POS)


def _node(term: _Term, children: list[Derivation], words: dict[str, list[str]]) -> Derivation:
    match term.name, term.texts:
        case "t", [category, word, _, pos, *_]:
            return Leaf(read_category(_category(category)), _unquoted(word), _unquoted(pos))
        case "t", [category, word, attributes] if attributes.startswith("["):
            return Leaf(read_category(_category(category)), _unquoted(word), _pos_among(attributes))
        case "lf", [_, index, category]:
            # The fact has a lemma before the POS tag only if it has every field.
            match words.get(index):
                case [word, pos, _] | [word, _, pos, _, *_]:
                    return Leaf(read_category(_category(category)), _unquoted(word), _unquoted(pos))
            raise Malformed(f"no w(…) fact gives word {index[:30]}")
        case ("lex" | "tr", [_, category]) | ("conj", [_, _, category]) | (_, [category, *_]) if (
            children
        ):
            return read_node(term.name, _category(category), children)
    raise Malformed(f"{term.name[:30]}(…) is neither a word nor a rule")


def _restored(node: Derivation, own: str | None) -> Derivation:
    if own == ADDED and not isinstance(node, Leaf) and len(node.children) == 1:
        return node.children[0]
    return replace(node, category=read_category(own)) if own else node


def _sentence(where: str, fact: _Term, words: dict[str, list[str]], note: list[str]) -> Sentence:
    own = dict(zip(note[::2], note[1::2], strict=False))
    stack: list[Derivation] = []
    order, pending = [], list(fact.terms)
    while pending:
        order.append(pending.pop())
        pending += order[-1].terms
    try:
        if (len(fact.texts), len(fact.terms)) != (1, 1):
            raise Malformed("expected ccg(id, tree)")
        for number, term in enumerate(reversed(order), 1):
            first = len(stack) - len(term.terms)
            stack[first:] = [_restored(_node(term, stack[first:], words), own.get(str(number)))]
    except (Malformed, CategoryError) as error:
        raise InputError(where, f"malformed tree: {error}") from None
    return Sentence(escaping.field(_unquoted(fact.texts[0])), stack[0])


def read_prolog(path: str | Path) -> Iterator[Sentence | Unparsed]:
    """Reads the `ccg` facts. A tree is built when the next begins, by when its words have come."""
    held: tuple[str, _Term] | None = None
    words: dict[str, list[str]] = {}
    note: list[str] = []
    for where, fact in _facts(path):
        if isinstance(fact, Unparsed) or fact.name == "ccg":
            if held:
                yield _sentence(*held, words, note)
            held, words, note = None, {}, []
            if isinstance(fact, Unparsed):
                yield fact
            else:
                held = where, fact
        elif fact.name == "w" and len(fact.texts) > 2:
            words[fact.texts[1]] = fact.texts[2:]
        elif fact.name == NOTE:
            note = fact.texts
    if held:
        yield _sentence(*held, words, note)
