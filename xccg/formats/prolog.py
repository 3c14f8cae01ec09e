"""Writing the Prolog terms that Boxer and LangPro read."""

import functools
import re

from xccg.formats.dialect import rule_name, spelt_out
from xccg.formats.escaping import encodable, field, visible
from xccg.grammar.category import PUNCTUATION, Atom, Category, Functor
from xccg.grammar.combinators import CONJ, classify
from xccg.grammar.derivation import Leaf
from xccg.grammar.lemmas import candc_lemma
from xccg.grammar.resolution import resolve
from xccg.grammar.steps import Flat, FlatSentence, Step, for_each_step, step_of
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


@for_each_step
def _plain_coordination(step: Step) -> tuple[bool, Category | None]:
    r"""What must change for a step to be C&C's `conj X => X\X`, if it is a coordination.

    That is whether its coordinator is a colon or a dash, and an unlike conjunct's new type.
    """
    parent = spelt_out(step.category)
    if not (step.arity and rule_name(step) == "conj" and isinstance(parent, Functor)):
        return False, None
    is_like = unify(parent.argument, spelt_out(step.children[1]))
    return step.children[0].text in _OTHER_COORDINATORS, None if is_like else parent.argument


def _with_plain_coordination(flat: Flat) -> tuple[list[Step], list[Category | None]]:
    """The steps with only C&C's coordination, and what each one's category was, if it had one."""
    steps: list[Step] = []
    own: list[Category | None] = []
    stack: list[int] = []
    for step in flat.steps:
        is_other, changed = _plain_coordination(step)
        if is_other or changed:
            left, right = step.children
            if is_other and not steps[stack[-2]].arity:
                steps[stack[-2]] = step_of(left := CONJ)
            if changed:
                steps.append(step_of(changed, right))
                own.append(None)
            step = step_of(step.category, left, changed or right)
        stack[len(stack) - step.arity :] = [len(steps)]
        steps.append(step)
        own.append(step.category)
    return steps, own


@for_each_step
def _opening(step: Step) -> tuple[str, bool, str]:
    """A rule's functor, whether it names its last child's category, and any further argument."""
    name, degree = rule_name(step), classify(step.category, *step.children).degree
    names_child = name in ("lex", "conj")
    return _RULES.get(name, name), names_child, f", {degree}" * (degree > 1 and not names_child)


@for_each_step
def _word(step: Step, word: str, pos: str) -> str:
    return ", ".join(map(_quoted, (word, candc_lemma(Leaf(step.category, word, pos)), pos)))


def format_prolog(sentence: FlatSentence) -> str:
    """Writes a `sentence` as one clause.

    A variable has one value in a clause, so the features are resolved first.
    """
    flat = sentence.flat
    steps, own = _with_plain_coordination(flat)
    resolved = resolve(steps, spelt_out)
    terms, tokens = list(map(_term, resolved)), list(flat.tokens)
    # In reverse postorder, a node comes after its parent, and its right child comes first.
    lines: list[str] = []
    pending: list[tuple[int, int, list[str]]] = [(1, 0, [])]
    for place in range(len(steps) - 1, -1, -1):
        (depth, closing, openings), step = pending.pop(), steps[place]
        if step.arity:
            name, names_child, degree = _opening(step)
            more = ", " + terms[place - 1] if names_child else degree
            openings.append(f"{' ' * depth}{name}({terms[place]}{more}")
            pending.append((depth + 1, 0 if step.arity == 2 else closing + 1, openings))
            if step.arity == 2:
                pending.append((depth + 1, closing + 1, []))
        else:
            atoms = _word(*tokens.pop())
            lines.append(f"{' ' * depth}t({terms[place]}, {atoms}, 'O', 'O'){')' * closing}")
            lines += reversed(openings)
    is_number = re.fullmatch("0|[1-9][0-9]*", sentence.id)
    lines.append(f"ccg({sentence.id if is_number else _quoted(sentence.id)}")
    changes = [
        f" {number} {field(before.text) if before else ADDED}"
        for number, (before, after) in enumerate(zip(own, resolved, strict=True), 1)
        if not before or spelt_out(before).text != after.text
    ]
    note = "".join([NOTE, *changes, "\n"]) if changes else ""
    return ",\n".join(reversed(lines)) + f").\n{note}\n"


def unparsed_prolog(name: str, reason: str, _: object) -> str:
    return f"% {visible(f'{name} is not parsed: {reason}')}\n\n"
