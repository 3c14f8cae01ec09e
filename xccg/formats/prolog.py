"""Writing the Prolog terms that Boxer and LangPro read."""

import functools
import re

from xccg.formats.dialect import rule_name, spelt_out
from xccg.formats.escaping import encodable, field, visible
from xccg.grammar.category import PUNCTUATION, Atom, Category, Functor
from xccg.grammar.combinators import CONJ
from xccg.grammar.derivation import Derivation, Leaf, Node, Sentence, fold, tour
from xccg.grammar.lemmas import candc_lemma
from xccg.grammar.resolution import resolve
from xccg.grammar.unification import unify

HEADER = """\
:- op(601, xfx, (/)).
:- op(601, xfx, (\\)).
:- multifile ccg/2, id/2.
:- discontiguous ccg/2, id/2.

"""
ATOM_NAMES = {",": "comma", ".": "period", ":": "colon", ";": "semi", "conj": "conj"}
"""Any other atom is lower-cased."""
NOTE, ADDED = "% Before unification:", "+"
"""The comment after a tree has the number, in postorder, and the own category of each node that is
written with another. So the derivation can be read back. `ADDED` marks a node that it lacks."""
_OTHER_COORDINATORS = PUNCTUATION - {",", ";"}
_RULES = {"lex": "lx", "fx": "fxc", "bx": "bxc", "gfx": "gfxc", "gbx": "gbxc"}
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def _quoted(text: str) -> str:
    text = encodable(text).replace("\\", "\\\\").replace("'", "\\'")
    return "'" + _CONTROL.sub(lambda match: f"\\x{ord(match[0]):x}\\", text) + "'"


@functools.lru_cache(maxsize=1 << 14)
def _term(category: Category, nested: bool = False) -> str:
    if isinstance(category, Functor):
        text = _term(category.result, True) + category.slash + _term(category.argument, True)
        return f"({text})" if nested or category.slash == "|" else text
    assert isinstance(category, Atom)
    name, feature = category.name, category.feature
    name = name.lower() if re.fullmatch("[A-Z]+", name) else ATOM_NAMES.get(name) or _quoted(name)
    if feature is None:
        return name
    is_plain = re.fullmatch("[a-z]+|X[0-9]+", feature)
    return f"{name}:{feature if is_plain else _quoted(feature)}"


def _with_plain_coordination(derivation: Derivation) -> tuple[Derivation, list[Category | None]]:
    r"""The tree with only C&C's `conj X => X\X`, and what each node's category was, in postorder.

    A colon or a dash that coordinates becomes `conj`, and an unlike conjunct changes its type.
    """
    own: list[Category | None] = []

    def leaf(_: int, leaf: Leaf) -> Derivation:
        own.append(leaf.category)
        return leaf

    def node(node: Node, children: list[Derivation]) -> Derivation:
        parent = spelt_out(node.category)
        if rule_name(node) == "conj" and isinstance(parent, Functor):
            left, right = children
            if isinstance(left, Leaf) and left.category.text in _OTHER_COORDINATORS:
                children[0] = Leaf(CONJ, left.word, left.pos)
            if not unify(parent.argument, spelt_out(right.category)):
                children[1] = Node(parent.argument, (right,))
                own.append(None)
        own.append(node.category)
        return Node(node.category, tuple(children))

    return fold(derivation, leaf, node), own


def _opening(node: Node, category: Category, last_child: Category) -> str:
    name, arguments = rule_name(node), [_term(category)]
    if name in ("lex", "conj"):
        arguments.append(_term(last_child))
    elif node.rule.degree > 1:
        arguments.append(str(node.rule.degree))
    return f"{_RULES.get(name, name)}({', '.join(arguments)}"


def _leaf(leaf: Leaf, category: Category) -> str:
    atoms = map(_quoted, (leaf.word, candc_lemma(leaf), leaf.pos, "O", "O"))
    return f"t({_term(category)}, {', '.join(atoms)})"


def format_prolog(sentence: Sentence) -> str:
    """A tree is one clause, in which a variable has one value, so features are resolved first."""
    derivation, own = _with_plain_coordination(sentence.derivation)
    resolved = resolve(derivation, spelt_out)
    is_number = re.fullmatch("0|[1-9][0-9]*", sentence.id)
    parts = [f"ccg({sentence.id if is_number else _quoted(sentence.id)}"]
    openings: list[int] = []
    done = 0
    for depth, node, entering in tour(derivation):
        if entering:
            openings.append(len(parts))
            parts.append(",\n" + " " * (depth + 1))
        if isinstance(node, Leaf):
            parts[openings.pop()] += _leaf(node, resolved[done])
            done += 1
        elif not entering:
            parts[openings.pop()] += _opening(node, resolved[done], resolved[done - 1])
            parts.append(")")
            done += 1
    changes = [
        f" {number} {field(before.text) if before else ADDED}"
        for number, (before, after) in enumerate(zip(own, resolved, strict=True), 1)
        if not before or spelt_out(before) != after
    ]
    return "".join([*parts, ").\n", *([NOTE, *changes, "\n"] if changes else []), "\n"])


def unparsed_prolog(name: str, reason: str, _: object) -> str:
    return f"% {visible(f'{name} is not parsed: {reason}')}\n\n"
