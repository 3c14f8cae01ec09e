"""What is known about the words of one problem, as formulas named by their own text."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from xccg.errors import InputError
from xccg.grammar.derivation import Leaf
from xccg.logic.context import Words
from xccg.logic.counting import is_count
from xccg.logic.lexicon import Lexicon
from xccg.logic.reduction import reduce
from xccg.logic.templates import TemplateError, Value, read_template
from xccg.logic.terms import App, Symbol, Term, symbol_name, symbol_of
from xccg.logic.types import ENTITY, EVENT, TRUTH, WORLD
from xccg.logic.walks import subterms, symbols

Relatives = Callable[[str, str], tuple[frozenset[str], frozenset[str]]]
"""Given a word and its part of speech, the words that it implies and those that it excludes."""
_PEOPLE = ("someone", "somebody", "anyone", "anybody", "everyone", "everybody", "nobody")
_PARAPHRASE = r"(?= (\w+)( make)? (of|for)(?: a_| an| the)? (\w+) )"
_PARTS = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}


def read_axioms(lines: Iterable[tuple[int, str]], source: str) -> list[Value]:
    """The formulas on numbered lines. Blank lines and those that start with `#` are skipped."""
    axioms = []
    for number, line in lines:
        try:
            if line.strip() and not line.lstrip().startswith("#"):
                if (template := read_template(line, TRUTH)).slots:
                    raise TemplateError("an axiom has no slots")
                axioms.append(template.fill())
        except TemplateError as error:
            raise InputError(f"{source}:{number}", str(error)) from None
    return axioms


@functools.cache
def _schema(text: str) -> Value:
    return read_template(text, TRUTH)


def _axiom(text: str, **words: str) -> Value:
    return _schema(text).fill(**words)


def _everywhere(axiom: Value) -> Value:
    return App("#all", (WORLD, lambda world: App("At", (world, axiom), TRUTH)), TRUTH)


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
        scale = [
            name for pair in [[a], *pairs] if a in pair for b in pair for name in classes.get(b, ())
        ]
        if len({name.partition("_for_")[2] for name in scale}) == 1:
            yield _axiom("all x.({a}(x) <-> {b}(x))", a=own[0], b=a)


def _people(used: Sequence[Symbol], words: Words, lexicon: Lexicon) -> Iterator[Value]:
    """What *someone* ranges over: what has a name or a pronoun, and the listed nouns."""
    if Symbol("person", (ENTITY,), TRUTH) not in used:
        return
    has_pronoun = any(key in _PEOPLE for key in words.keys) or "no one" in " ".join(words.keys)
    has_pronoun |= Symbol("asked", (ENTITY,), TRUTH) in used
    for name, arguments, type_ in used:
        if arguments == (ENTITY,) and name in lexicon.lists["persons"]:
            yield _axiom("all x.({a}(x) -> person(x))", a=name)
        elif has_pronoun and type_ == ENTITY and name.replace("_", "").isalpha() and name != "it":
            yield _axiom("person({a})", a=name)


def _different_names(formulas: Sequence[Term], lexicon: Lexicon) -> Iterator[Value]:
    """Where things are counted, two names are two individuals, unless a text equates them."""
    parts = [part for formula in formulas for part in subterms(formula)]
    equations = (part.args for part in parts if isinstance(part, App) and part.head == "=")
    equated = {x.head for sides in equations if all(map(symbol_of, sides)) for x in sides}
    equated.update(map(symbol_name, lexicon.lists["pronouns"]))
    names = [s.name for s in symbols(*formulas) if s.type == ENTITY and " " not in s.name]
    for a, b in itertools.combinations([name for name in names if name not in equated], 2):
        if any(map(is_count, parts)):
            yield _axiom("{a} != {b}", a=a, b=b)


def _compounds(names: set[str], words: Words) -> Iterator[Value]:
    """Where a problem has both *stone wall* and *wall of stone*, they say the same."""
    text = f" {' '.join(map(symbol_name, words.keys))} "
    for head, made, link, noun in re.findall(_PARAPHRASE, text):
        if f" {noun} {head} " in text:
            related = "exists e.(make(e) & obj(e,x) & {link}(e,y))" if made else "{link}(x,y)"
            schema = f"all x.({{head}}(x) -> ({{kind}}(x) <-> exists y.({{noun}}(y) & {related})))"
            kind = f"{noun}_kind" if f"{noun}_kind" in names else noun
            yield _axiom(schema, head=head, kind=kind, noun=noun, link=link)


def _from_wordnet(used: Sequence[Symbol], words: Words, wordnet: Relatives) -> Iterator[Value]:
    parts: dict[str, set[str]] = {"person": {"n"}}
    for key, tag in zip(words.keys, words.tags, strict=True):
        parts.setdefault(symbol_name(key), set()).add(_PARTS.get(tag[:2], "r"))
    for sort, x, allowed in ((ENTITY, "x", "na"), (EVENT, "e", "var")):
        own = {s.name.partition("_for_")[0] for s in used if s.arguments == (sort,)}
        kinds = {name.removesuffix("_kind") for name in own if name.endswith("_kind")}
        for a in sorted(kinds):
            for b in sorted(wordnet(a, "n")[0] & kinds):
                yield _axiom("all x.({a}_kind(x) -> {b}_kind(x))", a=a, b=b)
        for a in sorted(own):
            for part in sorted(parts.get(a, set()).intersection(allowed)):
                implied, excluded = wordnet(a, part)
                for b in sorted(implied & own):
                    yield _axiom(f"all {x}.({{a}}({x}) -> {{b}}({x}))", a=a, b=b)
                for b in sorted(excluded & own):
                    yield _axiom(f"all {x}.-({{a}}({x}) & {{b}}({x}))", a=min(a, b), b=max(a, b))


def axioms_for(
    formulas: Sequence[Term],
    leaves: Sequence[Leaf],
    lexicon: Lexicon,
    wordnet: Relatives | None = None,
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
    related = _from_wordnet(used, words, wordnet) if wordnet else ()
    axioms: dict[str, Term] = {}
    own = _scales(names, lexicon), _people(used, words, lexicon), _compounds(names, words)
    for value in itertools.chain(given, facts, *own, related, _different_names(formulas, lexicon)):
        term, both = reduce(value), App("&", (value, _everywhere(value)), TRUTH)
        axioms[str(term)] = reduce(both) if has_worlds else term
    return axioms
