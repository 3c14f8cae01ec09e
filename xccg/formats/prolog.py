"""Writing the Prolog terms that Boxer and LangPro read."""

import functools
import re

from xccg.formats.dialect import rule_name, spelt_out
from xccg.formats.escaping import encodable, visible
from xccg.formats.lemmas import lemma
from xccg.grammar.category import Atom, Category, Functor
from xccg.grammar.derivation import Leaf, Node, Sentence, tour
from xccg.grammar.unification import VARIABLE, with_variables

HEADER = """\
:- op(601, xfx, (/)).
:- op(601, xfx, (\\)).
:- multifile ccg/2, id/2.
:- discontiguous ccg/2, id/2.

"""
ATOM_NAMES = {",": "comma", ".": "period", ":": "colon", ";": "semi", "conj": "conj"}
"""Any other atom is lower-cased."""
_RULES = {"lex": "lx", "fx": "fxc", "bx": "bxc", "gfx": "gfxc", "gbx": "gbxc"}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def _quoted(text: str) -> str:
    text = encodable(text).replace("\\", "\\\\").replace("'", "\\'")
    return "'" + _CONTROL.sub(lambda match: f"\\x{ord(match[0]):x}\\", text) + "'"


def _term(category: Category, nested: bool = False) -> str:
    if isinstance(category, Functor):
        text = _term(category.result, True) + category.slash + _term(category.argument, True)
        return f"({text})" if nested or category.slash == "|" else text
    assert isinstance(category, Atom)
    name, feature = category.name, category.feature
    name = name.lower() if re.fullmatch("[A-Z]+", name) else ATOM_NAMES.get(name) or _quoted(name)
    if feature is None:
        return name
    is_plain = category == VARIABLE or re.fullmatch("[a-z]+", feature)
    return f"{name}:{feature if is_plain else _quoted(feature)}"


@functools.lru_cache(maxsize=1 << 14)
def _category(category: Category) -> str:
    return _term(with_variables(spelt_out(category)))


def _opening(node: Node) -> str:
    name, arguments = rule_name(node), [_category(node.category)]
    if name in ("lex", "conj"):
        arguments.append(_category(node.children[-1].category))
    elif node.rule.degree > 1:
        arguments.append(str(node.rule.degree))
    return f"{_RULES.get(name, name)}({', '.join(arguments)}"


def _leaf(leaf: Leaf) -> str:
    atoms = map(_quoted, (leaf.word, lemma(leaf.word, leaf.pos), leaf.pos, "O", "O"))
    return f"t({_category(leaf.category)}, {', '.join(atoms)})"


def format_prolog(sentence: Sentence) -> str:
    is_number = re.fullmatch("0|[1-9][0-9]*", sentence.id)
    parts = [f"ccg({sentence.id if is_number else _quoted(sentence.id)}"]
    for depth, node, entering in tour(sentence.derivation):
        if entering:
            term = _leaf(node) if isinstance(node, Leaf) else _opening(node)
            parts.append(",\n" + " " * (depth + 1) + term)
        else:
            parts.append(")")
    return "".join(parts) + ").\n\n"


def unparsed_prolog(name: str, reason: str) -> str:
    return f"% {visible(f'{name} is not parsed: {reason}')}\n\n"
