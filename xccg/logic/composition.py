"""Composing the words' meanings along a derivation.

A combinator is its own semantics. Every other rule counts as an unspoken word: `X => Y` is a word
of category `Y/X`, which the lexicon gives a template like any other.
"""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

from xccg.grammar.category import Category, Conjunct, Functor, is_punctuation, parse_category
from xccg.grammar.combinators import CONJ
from xccg.grammar.derivation import Derivation, Leaf, Node, fragments, leaves, spanned
from xccg.logic.context import Words
from xccg.logic.counting import first_order
from xccg.logic.defaults import as_functor, type_of
from xccg.logic.lexicon import Lexicon, bundled_lexicon
from xccg.logic.reduction import reduce
from xccg.logic.templates import TemplateError, Value
from xccg.logic.terms import App, LogicError, Term
from xccg.logic.types import TRUTH

_APPOSITION = parse_category(r"(NP\NP)/NP")
_STATEMENT = parse_category("S[root]")
"""What a root becomes by the last unspoken word, which lets the lexicon treat a command."""


class _Phrase(NamedTuple):
    node: Derivation
    start: int
    end: int
    value: Value
    connective: Value = None
    """That of the coordination at its top, which a comma before it repeats."""


_Joined = tuple[Value, Value]
"""The last two fields of a `_Phrase`."""


def compose(functor: Value, other: Value, degree: int) -> Value:
    """Application, or the composition that passes on `degree` arguments."""
    if degree == 0:
        return functor(other)
    return lambda argument: compose(functor, other(argument), degree - 1)


@contextlib.contextmanager
def _naming(node: Derivation) -> Iterator[None]:
    """Turns a failure into an error that names the node."""
    try:
        yield
    except (TemplateError, RecursionError) as error:
        cause = "its formula nests too deeply" if type(error) is RecursionError else str(error)
        words = " ".join(leaf.word for leaf in leaves(node))
        place = f"{node.category} over {words if len(words) < 60 else words[:57] + '...'!r}"
        raise LogicError(place, cause) from None


class _Composer:
    def __init__(self, derivation: Derivation, lexicon: Lexicon | None, scene: bool) -> None:
        self.lexicon = lexicon or bundled_lexicon()
        self.words = Words(leaves(derivation), scene)
        self.phrases: list[_Phrase] = []
        values = self.lexicon.values(self.words)
        for node, start, end, places in spanned(derivation):
            try:
                if isinstance(node, Leaf):
                    found = next(values), None
                else:
                    found = self.combine(node, [self.phrases[place] for place in places])
            except (TemplateError, RecursionError):  # Entering `_naming` for each node is slow.
                with _naming(node):
                    raise
            self.phrases.append(_Phrase(node, start, end, *found))

    def change(self, result: Category, *children: _Phrase) -> Value:
        """The value that an unspoken word makes of the children."""
        category = as_functor(result)
        for child in reversed(children):
            category = Functor(category, "/", as_functor(child.node.category))
        value = self.lexicon.rule(category, self.words, children[0].start)
        for child in children:
            value = value(child.value)
        return value

    def combine(self, node: Node, children: list[_Phrase]) -> _Joined:
        (name, functor, degree), left, right = node.rule, children[0], children[-1]
        if functor is not None:
            value = compose(children[functor].value, children[1 - functor].value, degree)
            return value, right.connective if degree == 0 and functor else None
        if name == "tr":
            return (lambda taker: taker(left.value)), None
        if name == "glue":
            return None, None
        if name == "coord" and isinstance(right.node.category, Conjunct):
            return right.value(left.value), right.connective
        if name == "coord":
            return self.conjunct(node.category, None, right)[0](left.value), None
        is_marker = len(children) == 2 and left.node.category == CONJ
        if len(children) == 2 and is_punctuation(right.node.category) and name != "lp":
            children = [left]
        elif is_marker or (len(children) == 2 and is_punctuation(left.node.category)):
            children = [right]
            is_conjunct = name == "conj" or isinstance(node.category, Conjunct)
            if is_conjunct and type_of(node.category) != type_of(right.node.category):
                joined = getattr(as_functor(node.category), "argument", right.node.category)
                return self.conjunct(joined, left if is_marker else None, right)
        if len(children) == 1 and type_of(node.category) == type_of(children[0].node.category):
            return children[0].value, children[0].connective
        return self.change(node.category, *children), children[-1].connective

    def conjunct(self, joined: Category, marker: _Phrase | None, right: _Phrase) -> _Joined:
        """A right conjunct. A comma repeats the next connective, or else is a rule."""
        same = type_of(joined) == type_of(right.node.category)
        value = right.value if same else self.change(joined, right)
        if marker and marker.start in self.words.quantities and "S" not in joined.text:
            return (lambda _: value), None  # The last word of "two or more" has all its meaning.
        own = connective = marker.value if marker else right.connective
        is_exception = self.words.key(right.start - 1) == "but" and "not" not in self.words.keys
        if joined.text == "NP" and (not connective or is_exception):
            return self.lexicon.rule(_APPOSITION, self.words, right.start)(value), None
        if not marker and (not connective or "nor" in self.words.keys[right.start : right.end]):
            own = self.lexicon.rule(CONJ, self.words, right.start)
        return self.lexicon.coordination(joined, own)(value), connective

    def statement(self, root: Derivation) -> Value:
        phrase = next(phrase for phrase in reversed(self.phrases) if phrase.node is root)
        with _naming(root):
            return self.lexicon.definitions["Close"][0](self.change(_STATEMENT, phrase))


def meaning(
    derivation: Derivation,
    lexicon: Lexicon | None = None,
    for_inference: bool = False,
    scene: bool = False,
) -> Term:
    """A derivation's formula, in which a number of things is still a term `Count`.

    Args:
        derivation: Any derivation in CCGbank's grammar. Fragments are joined by *and*.
        lexicon: The templates, if not the bundled ones.
        for_inference: Whether to mark definite descriptions.
        scene: Whether the lexicon's condition `scene` may hold.
    """
    composer = _Composer(derivation, lexicon, scene)
    parts = tuple(map(composer.statement, fragments(derivation)))
    with _naming(derivation):
        return reduce(App("&", parts, TRUTH), TRUTH, for_inference)


def formula(derivation: Derivation, lexicon: Lexicon | None = None) -> Term:
    """Translates a derivation into a closed first-order formula.

    Args:
        derivation: A derivation with CCGbank's categories, or a node of one. It is read as a
            statement.
        lexicon: The meanings of the words. The default is the bundled lexicon.

    Returns:
        The formula, which prints in NLTK's syntax.

    Raises:
        LogicError: The derivation has no formula.

    Examples:
        >>> [[parse]] = parser.parse("A vixen sleeps.")
        >>> print(formula(parse.derivation))
        exists x1.(vixen(x1) & exists e1.(sleep(e1) & subj(e1,x1)))
    """
    with _naming(derivation):
        return first_order(meaning(derivation, lexicon))


def node_terms(
    derivation: Derivation, lexicon: Lexicon | None = None
) -> list[tuple[Derivation, Term]]:
    r"""Gives the lambda term of each node of a derivation, to show how its formula is built.

    Args:
        derivation: A derivation with CCGbank's categories, or a node of one.
        lexicon: The meanings of the words. The default is the bundled lexicon.

    Returns:
        A pair `(node, term)` for each node and leaf, children before parents. Nodes that only join
            fragments are left out.

    Raises:
        LogicError: A node has no term.

    Examples:
        >>> leaf, term = node_terms(parse.derivation)[1]
        >>> print(leaf.word, term)
        vixen \x1.vixen(x1)
    """
    found = []
    for node, _, _, value, _ in _Composer(derivation, lexicon, False).phrases:
        with _naming(node):
            if value:  # A node that only joins fragments has none.
                found.append((node, reduce(value, type_of(node.category))))
    return found
