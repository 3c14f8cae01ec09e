"""The type of each category, and a template for any category, built from its co-indexation.

The lexicon gives most words only a small term, such as the negation in *not*. These functions write
the template that lifts such a term, named `Meaning`, to the category that the word has. The other
capitalised names are definitions in `lexicon.toml`.
"""

import functools

from xccg.grammar.category import (
    PUNCTUATION,
    Category,
    Conjunct,
    Functor,
    argument_positions,
    is_modifier,
    passes_head,
    spine,
    target,
)
from xccg.grammar.ccgbank_entries import ccgbank_entry
from xccg.logic.templates import TemplateError
from xccg.logic.types import (
    DETERMINER,
    EVENT,
    EVENT_PROPERTY,
    NUMBER,
    PROPERTY,
    TRUTH,
    Type,
    function,
)

EVENTS = (EVENT_PROPERTY, TRUTH)
"""A quantifier over events, as in Champollion 2015."""
CONNECTIVE = function(TRUTH, TRUTH, TRUTH)
_ATOMS: dict[str, Type] = {
    "N": PROPERTY,
    "NP": DETERMINER,  # It takes its later modifiers, and then its scope.
    "S": function((EVENTS, TRUTH), TRUTH),  # It takes what its adjuncts do to its events.
    "PP": (EVENTS, TRUTH),  # It takes what to do with the property that it gives an event.
    "conj": CONNECTIVE,
}
_PARAMETERS = {"N": ["z"], "NP": ["r", "p"], "S": ["k"], "PP": ["g"], "conj": ["p", "q"]}
KINDS: dict[str, Type] = {
    "comparison": function(NUMBER, NUMBER, TRUTH),
    "determiner": DETERMINER,
    "connective": CONNECTIVE,
    "operator": function(TRUTH, TRUTH),
    "complement": function(EVENT, TRUTH, TRUTH),
}
"""The type of `Meaning` for each kind of entry that has one."""


def _atom(category: Category) -> str:
    """What a category finally yields. Punctuation counts as `conj`, and a particle as `PP`."""
    name = target(category).name
    return name if name in _ATOMS else "conj" if name in PUNCTUATION else "PP"


def as_functor(category: Category) -> Category:
    r"""`X[conj]` as `X\X`, which has the same type."""
    if isinstance(category, Conjunct):
        return Functor(category.category, "\\", category.category)
    return category


@functools.lru_cache(maxsize=1 << 14)
def type_of(category: Category) -> Type:
    """The type of a category's terms. Features and the direction of slashes play no part."""
    if isinstance(category := as_functor(category), Functor):
        return type_of(category.argument), type_of(category.result)
    return _ATOMS[_atom(category)]


def modifies_modifier(category: Category) -> bool:
    """Whether it is like *very* in *very quickly*."""
    modified = spine(category)[0].argument if is_modifier(category) else category
    return is_modifier(modified) and passes_head(modified) and modified is not category


def _is_np(category: Category) -> bool:
    return category.size == 1 and _atom(category) == "NP"


def _call(name: str, *arguments: str) -> str:
    return f"{name}({', '.join(arguments)})" if arguments else name


def _all(conditions: list[str]) -> str:
    return f"({' & '.join(conditions) or 'True'})"


def _within(scopes: list[str], body: str) -> str:
    """The body under quantifiers, each of which is written up to its last bracket."""
    return "".join(scopes) + body + ")" * len(scopes)


def _surface_order(functors: list[Functor]) -> list[int]:
    left = [i for i, functor in enumerate(functors) if functor.slash == "\\"]
    return left[::-1] + [i for i in range(len(functors)) if i not in left]


def coordination(category: Category) -> str:
    """The template of a connective that joins two phrases of this category, the right one first.

    A noun phrase that both lack is bound first: in *a man sang and danced* one man does both.
    """
    functors, atom = spine(category), _atom(category)
    shared = [i for i in _surface_order(functors) if _is_np(functors[i].argument) and atom != "NP"]
    names = [*(f"a{i}" for i in range(len(functors))), *_PARAMETERS[atom]]
    passed = [f"Just(y{i})" if i in shared else name for i, name in enumerate(names)]
    sides = [_call(side, *passed) for side in ("Left", "Right")]
    body = _call("Meaning", *sides)
    if category.text != "N":  # Nouns stay in sight, for their determiner to take each in turn.
        body = "Clause(Meaning(Clause({}), Clause({})))".format(*sides)
    body = _within([f"Bind(a{i}, \\y{i}." for i in shared], body)
    return f"\\Right Left {' '.join(names)}.{body}"


class _Frame:
    """A category's arguments `a0`, `a1`, … in the order taken, and what each contributes."""

    def __init__(self, category: Category, kind: str, subject_control: bool) -> None:
        self.category, self.kind, self.atom = category, kind, _atom(category)
        self.functors = spine(category)
        self.names = [f"a{i}" for i in range(len(self.functors))]
        modifiers = (i for i, f in enumerate(self.functors) if is_modifier(f) and passes_head(f))
        self.core = next(modifiers, None)
        """Which argument it modifies, if any. Those taken earlier are its own."""
        self.own = _surface_order(self.functors[: self.core])
        self.positions = argument_positions(category)[::-1]
        self.variables = ccgbank_entry(category, subject_control).variables
        self.is_spoken = kind in ("word", "complement")
        self.is_logical = kind in ("operator", "connective", "determiner")
        self.is_fronted = self.core is not None and self.functors[self.core].text == "S/S"
        self.scopes: list[str] = []
        self.individuals: list[str] = []
        self.properties: list[str] = []
        self.clauses: list[tuple[str, Category]] = []
        for i in self.own:
            self.take(i)

    def filler(self, i: int) -> str:
        """The noun phrase that argument i lacks: by co-indexation, or else some individual."""
        result = spine(self.functors[i].argument)[0].result
        gap = self.variables[self.positions[i] + 1 + result.size]
        for j, functor in enumerate(self.functors):
            is_nominal = functor.argument.size == 1 and _atom(functor.argument) in ("N", "NP")
            if is_nominal and self.variables[self.positions[j]] == gap and j in self.own:
                return f"Just(y{j})"
        if self.atom in ("N", "NP"):
            return "Just(z)"
        return "Just(subject)" if self.has_subject else "Something"

    @property
    def has_subject(self) -> bool:
        """Whether it modifies a verb phrase, or something that yields one."""
        is_verbal = self.core is not None and self.core < len(self.functors) - 1
        return is_verbal and self.atom == "S" and _is_np(self.functors[-1].argument)

    def take(self, i: int) -> None:
        argument = self.functors[i].argument
        lacking = [functor.argument for functor in spine(argument)]
        given = [f"({lift(part, 'mute')})" for part in lacking]
        if lacking and _is_np(lacking[0]) and _atom(argument) == "S":
            given[0] = self.filler(i)
        whole, atom = _call(f"a{i}", *given), _atom(argument)
        if atom == "N":
            whole = f"Phrase({'Meaning' if self.kind == 'determiner' else 'Some'}, {whole})"
        if atom in ("N", "NP"):
            self.scopes.append(f"Bind({whole}, \\y{i}.")
            self.individuals.append(f"y{i}")
        elif atom == "PP":
            self.scopes.append(f"{whole}(\\g{i}.")
            self.properties.append(f"g{i}")
        elif atom == "S":
            self.clauses.append((whole, argument))

    def conditions(self, event: str) -> list[str]:
        """What its prepositional phrases and clauses say of its event."""
        found = [f"{name}({event})" for name in self.properties]
        for clause, category in self.clauses:
            content, feature = f"Close({clause})", target(category).feature
            is_attitude = self.kind == "word" and target(self.category).feature == "adj"
            if feature in ("qem", "q", "wq") or is_attitude:  # Neither is monotone.
                found.append(f"About({event}, {content})")
            elif self.kind == "complement":
                found.append(f"Meaning({event}, {content})")
            elif self.is_spoken or (feature == "to" and self.kind != "mute"):
                found.append(f"Content({event}, {content})")
            else:  # A participle before its clause is outside any negation there.
                found.append(f"Given({content}, True)" if self.is_fronted else content)
        return found

    def description(self, referent: str, event: str, name: str = "{word}") -> list[str]:
        """What a modifier or a preposition says of the thing that it describes."""
        if self.kind == "mute":
            return self.conditions(event)
        name = name if self.is_spoken else "related"
        own = [f"{name}({referent}, {y})" for y in self.individuals]
        if self.is_spoken and not own:
            own = [f"{name}({referent})"]
        return own + self.conditions(event)

    def modifier(self) -> str | None:
        assert self.core is not None
        modified, *rest = self.names[self.core :]
        functor, subject = self.functors[self.core], []
        if self.has_subject and (self.kind != "word" or self.clauses or functor.slash == "/"):
            subject, rest[-1] = [f"Bind({rest[-1]}, \\subject."], "Just(subject)"
        whole = _call(modified, *rest, *_PARAMETERS[self.atom])
        is_second_order = modifies_modifier(functor)
        if self.kind == "operator" and not self.own:
            plain = [_call(*rest, *_PARAMETERS[self.atom])] if is_second_order else []
            return _within(subject, _all([*plain, f"Meaning({whole})"]))
        if (self.kind, self.atom, len(self.own), len(self.clauses)) == ("connective", "S", 1, 1):
            return _within(subject, f"Meaning(Close({self.clauses[0][0]}), {whole})")
        if self.kind == "determiner" and not self.own:
            if self.category.text == "NP/NP":
                return "Phrase(Meaning, Members(a0), r, p)"
            return f"Quantity(Meaning, {{word}}(z)) & {whole}" if self.atom == "N" else None
        takes_noun = any(self.functors[i].argument.text == "N" for i in self.own)
        if self.is_logical and not (self.kind == "determiner" and takes_noun):
            return None
        name = "{word}_{next}" if is_second_order and not self.own else "{word}"
        if self.atom in ("N", "NP"):
            said = _within(self.scopes, _all(self.description("z", "AsEvent(z)", name)))
            if self.atom == "N":
                return f"{said} & {whole}"
            return _call(modified, *rest, f"\\z.({said} & r(z))", "p")
        said = f"\\e.{_all(self.description('e', 'e', name))}"
        if self.atom == "PP":
            inner = _within(self.scopes, f"g(\\e.(h(e) & ({said})(e)))")
            return _call(modified, *rest, f"\\h.{inner}")
        if self.atom == "conj":
            return whole
        before, after = (self.scopes, []) if functor.slash == "/" else ([], self.scopes)
        adjunct = f"Modify(\\g.{_within(after, f'g({said})')}, k)"
        return _within(subject + before, _call(modified, *rest, adjunct))

    def verb(self) -> str | None:
        is_auxiliary = len(self.clauses) == 1 and not self.properties
        if is_auxiliary and self.kind in ("operator", "silent", "mute"):
            operator = "Meaning" if self.kind == "operator" else ""
            return _within(self.scopes, f"{operator}({self.clauses[0][0]}(k))")
        if self.is_logical:
            return None
        feature, count = target(self.category).feature, len(self.individuals)
        if self.is_spoken and count and not feature:
            raise TemplateError("the logic needs CCGbank's categories, whose verbs have features")
        roles = [*["iobj"] * (count - 1 - (feature != "pss")), "obj"]
        roles = roles if feature == "pss" else ["subj", *roles]
        core = ["{word}(e)", *map("{}(e, {})".format, roles, self.individuals)]
        rest = [*self.conditions("e"), "f(e)"]
        if not self.is_spoken:
            event = f"State(\\e.True, \\e.{_all(rest)})"
        elif feature == "adj" and count == 1:
            event = f"{{word}}({self.individuals[0]}) & State(\\e.{_all(core)}, \\e.{_all(rest)})"
        else:
            event = f"exists e.{_all(core + rest)}"
        return _within(self.scopes, f"k(\\f.{event})")

    def nominal(self) -> str | None:
        if self.kind in ("operator", "connective"):
            return None
        said = ["{word}(z)"] * self.is_spoken + self.conditions("AsEvent(z)")
        determiner = "Meaning" if self.kind == "determiner" else "Some"
        if self.atom == "NP" and self.functors and self.functors[-1].argument.text == "N":
            noun = self.names[-1]  # A determiner, which adds no individual for its noun.
            said += [f"{noun}(z)", *(f"of(z, {y})" for y in self.individuals if y[1:] != noun[1:])]
            scopes = [scope for scope in self.scopes if f" {noun})" not in scope]
            return _within(scopes, f"Phrase({determiner}, \\z.{_all(said)}, r, p)")
        body = _within(self.scopes, _all(said + [f"of(z, {y})" for y in self.individuals]))
        if self.atom == "NP":
            return f"Phrase({determiner}, \\z.{body}, r, p)"
        return f"Quantity(Meaning, {{word}}(z)) & {body}" if self.kind == "determiner" else body

    def body(self) -> str | None:
        if self.core is not None:
            return self.modifier()
        if self.atom == "S":
            return self.verb()
        if self.atom in ("N", "NP"):
            return self.nominal()
        if self.atom == "conj":
            return {"connective": "Meaning(p, q)"}.get(self.kind, "Both(p, q)")
        if self.is_logical:
            return None
        return _within(self.scopes, f"g(\\e.{_all(self.description('e', 'e'))})")


@functools.lru_cache(maxsize=1 << 14)
def lift(category: Category, kind: str, subject_control: bool = False) -> str | None:
    """The template for a word of this category, or None if its kind of meaning cannot fit it.

    Args:
        category: The word's category.
        kind: One of `KINDS`; or `word`, for an ordinary word, which adds its predicate; or
            `silent`, for one that only connects its arguments; or `mute`, for a part of a phrase
            whose meaning is on another word.
        subject_control: Whether it lends its subject to an infinitive, as *promise* does.
    """
    own = type_of(category)
    if kind in ("silent", "mute") and isinstance(category, Functor) and own[0] == own[1]:
        return "\\a.a"
    frame = _Frame(category, kind, subject_control)
    if kind == "complement" and not frame.clauses:
        return None
    names = [*frame.names, *_PARAMETERS[frame.atom]]
    return (body := frame.body()) and f"\\{' '.join(names)}.{body}"
