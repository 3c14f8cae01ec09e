"""What is known about the words of one problem, as formulas named by their own text."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

from xccg.grammar.derivation import Leaf
from xccg.logic.context import Words
from xccg.logic.counting import is_count
from xccg.logic.lexicon import Lexicon
from xccg.logic.reduction import reduce
from xccg.logic.templates import Value, read_template
from xccg.logic.terms import App, Symbol, Term, negate, symbol_name
from xccg.logic.types import ENTITY, EVENT, TRUTH, WORLD
from xccg.logic.walks import subterms, symbols

Relation = Callable[[str, str, str], str | None]
"""Given two words and a part of speech, whether the first `implies` or `excludes` the second."""
_PEOPLE = ("someone", "somebody", "anyone", "anybody", "everyone", "everybody", "nobody", "?")
_EVERYWHERE = r"\p. p & all w.At(w, p)"
_PREDICATES = ((ENTITY, "x", "", "na"), (ENTITY, "x", "_kind", "n"), (EVENT, "e", "", "var"))
"""The sort, variable and ending of each kind of predicate, and its parts of speech."""
_PARTS = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}
_read = functools.cache(read_template)


def _axiom(text: str, **words: str) -> Value:
    return _read(text, TRUTH).fill(**words)


def _scales(names: set[str], lexicon: Lexicon) -> Iterator[Value]:
    """An adjective holds from some degree up, and its opposite runs the other way."""
    classes: dict[str, list[str]] = {}
    for name in sorted(names):
        adjective, is_relative, _ = name.partition("_for_")
        if is_relative:
            classes.setdefault(adjective, []).append(name)
    graded = {name.removesuffix("_degree") for name in names if name.endswith("_degree")}
    present = names | graded | set(classes)
    pairs = [p for p in map(str.split, lexicon.lists["opposites"]) if present.issuperset(p)]
    for a, b in pairs:
        if graded & {a, b}:
            yield _axiom("all x.({a}_degree(x) + {b}_degree(x) = 0)", a=a, b=b)
            graded |= {a, b}
        for own in (a, *classes.get(a, ())):
            yield _axiom("all x.-({a}(x) & {b}(x))", a=own, b=b + own.removeprefix(a))
    for a in sorted(graded):
        for own in (a, *classes.get(a, ())):
            yield _axiom("all x.({own}(x) <-> {a}_degree(x) >= {own}_standard)", a=a, own=own)
    for a, own in classes.items():
        # With one noun in view, "small for a dog" is all that "small" can mean.
        scale = {a}.union(*(pair for pair in pairs if a in pair))
        if len({name.partition("_for_")[2] for b in scale for name in classes.get(b, ())}) == 1:
            yield _axiom("all x.({a}(x) <-> {b}(x))", a=own[0], b=a)


def _people(used: Sequence[Symbol], words: Words, lexicon: Lexicon) -> Iterator[Value]:
    """What *someone* ranges over: what has a name or a pronoun, and the listed nouns."""
    if Symbol("person", (ENTITY,), TRUTH) not in used:
        return
    has_pronoun = any(key in _PEOPLE for key in words.keys) or "no one" in " ".join(words.keys)
    for name, arguments, type_ in used:
        if arguments == (ENTITY,) and name in lexicon.lists["persons"]:
            yield _axiom("all x.({a}(x) -> person(x))", a=name)
        elif has_pronoun and type_ == ENTITY and name.replace("_", "").isalpha() and name != "it":
            yield _axiom("person({a})", a=name)


def _different_names(formulas: Sequence[Term], lexicon: Lexicon) -> Iterator[Value]:
    """Where things are counted or singled out, two names differ, unless a text equates them."""
    parts = [part for formula in formulas for part in subterms(formula)]
    equations = [set(part[1]) for part in parts if part[0] == "="]
    pronouns = set(map(symbol_name, lexicon.lists["pronouns"]))
    constants = (s.name for s in symbols(*formulas) if s.type == ENTITY and " " not in s.name)
    names = {App(name, (), ENTITY) for name in constants if name not in pronouns}
    names -= set().union(*(sides for sides in equations if sides <= names))
    if any(map(is_count, parts)) or any(sides & names for sides in equations):
        for a, b in itertools.combinations(sorted(names), 2):
            if set(str(a).split("_")).isdisjoint(str(b).split("_")):  # Ms Ortiz may be Ortiz.
                yield negate(App("=", (a, b), TRUTH))


def _related(used: Sequence[Symbol], words: Words, relation: Relation) -> Iterator[Value]:
    parts: dict[str, set[str]] = {"person": {"n"}}
    for key, tag in zip(words.keys, words.tags, strict=True):
        parts.setdefault(symbol_name(key), set()).add(_PARTS.get(tag[:2], "r"))
    text, back = " ".join(words.keys), " ".join(reversed(words.keys))  # A black and white dog.
    for sort, x, end, allowed in _PREDICATES:
        names = {s.name.partition("_for_")[0] for s in used if s.arguments == (sort,)}
        own = sorted(parts.keys() & {n.removesuffix(end) for n in names if n.endswith(end)})
        for a, b in itertools.permutations(own, 2):
            found = {relation(a, b, part) for part in parts[a].intersection(allowed)}
            if "excludes" in found and sort == ENTITY and f"{a} and {b}" not in f"{text} {back}":
                yield _axiom(f"all {x}.-({{a}}({x}) & {{b}}({x}))", a=a + end, b=b + end)
            elif "implies" in found:
                yield _axiom(f"all {x}.({{a}}({x}) -> {{b}}({x}))", a=a + end, b=b + end)


def axioms_for(
    formulas: Sequence[Term],
    leaves: Sequence[Leaf],
    lexicon: Lexicon,
    wordnet: Relation | None = None,
    given: Sequence[Value] = (),
) -> dict[str, Term]:
    """The axioms that bear on some formulas. Each holds in every world, if they speak of worlds.

    Args:
        formulas: Those of the premises and of the hypothesis.
        leaves: The words of all those sentences.
        lexicon: Supplies its facts, and its lists of opposites and of people.
        wordnet: Supplies synonyms, hypernyms and antonyms among those words.
        given: The user's axioms.
    """
    found = symbols(*formulas, *map(reduce, given))
    has_worlds = any(WORLD in (symbol.type, *symbol.arguments) for symbol in found)
    used = [Symbol(name, tuple(s for s in own if s != WORLD), type_) for name, own, type_ in found]
    names, words = {symbol.name for symbol in used}, Words(leaves)
    facts = (fact for fact, needs in lexicon.facts if needs <= names)
    related = _related(used, words, wordnet) if wordnet else ()
    axioms: dict[str, Term] = {}
    own = _scales(names, lexicon), _people(used, words, lexicon)
    for value in itertools.chain(given, facts, *own, related, _different_names(formulas, lexicon)):
        term = reduce(value)
        axioms[str(term)] = reduce(_read(_EVERYWHERE).fill()(value)) if has_worlds else term
    return axioms
