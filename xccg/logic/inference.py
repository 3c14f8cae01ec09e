"""From the parses of premises and a hypothesis to an answer, with its grounds."""

import dataclasses
import time
from collections import Counter
from collections.abc import Sequence
from typing import Literal

from xccg.grammar.agreement import align
from xccg.grammar.derivation import Derivation, Leaf, Sentence, is_complete, leaves
from xccg.grammar.lemmas import lemma
from xccg.logic.axioms import Relation, axioms_for
from xccg.logic.composition import meaning
from xccg.logic.lexicon import Lexicon
from xccg.logic.prover import Check
from xccg.logic.reduction import DEFINITE
from xccg.logic.templates import Value
from xccg.logic.terms import TRUE, App, LogicError, Term, join, negate
from xccg.logic.types import ENTITY, TRUTH
from xccg.logic.walks import rewrite, symbols

Answer = Literal["yes", "no", "unknown", "timeout", "error"]
Text = Sequence[Sequence[Sentence]]
"""A premise or a hypothesis: the n-best list of each of its sentences."""
_QUESTIONS = ("S[q]", "S[wq]")
_GOAL = "goal"


@dataclasses.dataclass(frozen=True)
class Verdict:
    """The answer to one inference problem, with the grounds for it.

    Attributes:
        answer: `yes` if the premises prove the hypothesis, `no` if they prove its negation, and
            `unknown` if they prove neither. It is `timeout` if the prover ran out of time, and
            `error` if a text has no usable formula.
        premises: The positions of the premises that the proof used, counted from 0.
        axioms: The axioms that the proof used.
        contradictory: True if the listed premises contradict each other. The answer is then
            `unknown`.
        error: The cause, if the answer is `error`.
        formulas: With `explain=True`, the formulas of the premises, and then that of the
            hypothesis.
        countermodel: With `explain=True` and the answer `unknown`, all that is true in a world
            where the premises hold and the hypothesis fails.

    Examples:
        >>> premises = ["No owl sings.", "Mice hide.", "Olga is an owl."]
        >>> verdict = xccg.entail(premises, "Olga sings.")
        >>> verdict.answer, verdict.premises
        ('no', [0, 2])
    """

    answer: Answer
    premises: list[int] = dataclasses.field(default_factory=list)
    axioms: list[str] = dataclasses.field(default_factory=list)
    contradictory: bool = False
    error: str | None = None
    formulas: list[str] | None = dataclasses.field(default=None, repr=False)
    countermodel: list[str] | None = dataclasses.field(default=None, repr=False)


def _same_referents(formulas: list[Term]) -> list[Term]:
    """A definite description that several texts have is about one individual."""
    counts = Counter(symbol.name for formula in formulas for symbol in symbols(formula))

    def change(atom: App) -> Term:
        if not str(atom.head).startswith(DEFINITE):
            return TRUE if atom.head == "asked" else atom  # Anything may answer a wh-question.
        equation = App("=", (atom.args[0], App(atom.head, (), ENTITY)), TRUTH)
        return equation if counts[str(atom.head)] > 1 else TRUE

    return [rewrite(formula, change) for formula in formulas]


def _grounds(answer: Answer, used: list[str], contradictory: bool = False) -> Verdict:
    premises = [int(name) for name in used if name.isdigit()]
    axioms = [name for name in used if not name.isdigit() and name != _GOAL]
    return Verdict(answer, premises, axioms, contradictory)


@dataclasses.dataclass(frozen=True)
class Reasoner:
    """Decides problems whose sentences have been parsed."""

    lexicon: Lexicon
    wordnet: Relation | None = None
    axioms: Sequence[Value] = ()
    """The user's own."""
    timeout: float = 5
    """The seconds that the prover has for each problem."""
    explain: bool = False
    """Whether a verdict has its formulas, and an `unknown` its countermodel."""
    scenes: bool = False
    """Whether *a dog is not running* contradicts *a dog is running*, as in captions of a scene."""

    def decide(self, premises: Sequence[Text], hypothesis: Text) -> Verdict:
        """Whether the premises prove the hypothesis (`yes`), its negation (`no`), or neither."""
        texts, deadline = [*premises, hypothesis], time.monotonic() + self.timeout
        shown = None
        try:
            chosen = iter(align([parses for text in texts for parses in text]))
            derivations = [[next(chosen) for _ in text] for text in texts]
            words = [leaf for text in derivations for tree in text for leaf in leaves(tree)]
            formulas = self._formulas(derivations, scene=False)
            shown = list(map(str, formulas)) if self.explain else None
            verdict = self._prove(self._known(formulas, words), formulas[-1], deadline)
            is_open = self.scenes and verdict.answer == "unknown" and not verdict.contradictory
            if is_open and (scene := self._formulas(derivations, scene=True)) != formulas:
                verdict = _refute(self._known(scene, words), scene[-1], deadline) or verdict
        except TimeoutError:
            verdict = Verdict("timeout")
        except LogicError as error:
            verdict = Verdict("error", error=str(error))
        except RecursionError:
            verdict = Verdict("error", error="its formulas nest too deeply")
        return dataclasses.replace(verdict, formulas=shown)

    def _formulas(self, texts: list[list[Derivation]], scene: bool) -> list[Term]:
        formulas = []
        for text in texts:
            # A question asserts nothing, but as the hypothesis it is answered.
            stated = [d for d in text if text is texts[-1] or d.category.text not in _QUESTIONS]
            formulas.append(join("&", [self._meaning(d, scene) for d in stated]))
        return _same_referents(formulas)

    def _meaning(self, derivation: Derivation, scene: bool) -> Term:
        """Its formula, if that can be trusted. As a predicate, *not* would deny nothing."""
        text = " ".join(leaf.word for leaf in leaves(derivation))
        if not is_complete(derivation):
            raise LogicError(
                repr(text[:60]), "its parse is in fragments, so no proof can rest on it"
            )
        formula = meaning(derivation, self.lexicon, True, scene)
        names = {s.name.partition("_")[0] for s in symbols(formula) if "_degree" not in s.name}
        marked = f" ^ {text.lower()} ".replace(" , ", " ^ ")
        for phrase in self.lexicon.lists["logical"]:
            own = max(phrase.split(), key=len) if f" {phrase} " in marked else phrase
            if names & {own, lemma(own, "VBG" if own.endswith("ing") else "VBN")}:
                raise LogicError(
                    repr(own),
                    "the lexicon has no entry for this logical word with the category that it got",
                )
        return formula

    def _known(self, formulas: list[Term], words: list[Leaf]) -> dict[str, Term]:
        """The premises, named by their numbers, and the axioms."""
        known = {str(i): premise for i, premise in enumerate(formulas[:-1])}
        return known | axioms_for(formulas, words, self.lexicon, self.wordnet, self.axioms)

    def _prove(self, known: dict[str, Term], hypothesis: Term, deadline: float) -> Verdict:
        try:  # Half of the time is kept for the refutation.
            denial = Check(known | {_GOAL: negate(hypothesis)}, (time.monotonic() + deadline) / 2)
        except TimeoutError:
            if refuted := _refute(known, hypothesis, deadline):
                return refuted
            raise
        if denial.conflict and (conflict := Check(known, deadline).conflict):
            return _grounds("unknown", conflict, contradictory=True)
        if denial.conflict:
            return _grounds("yes", denial.conflict)
        if conflict := Check(known | {_GOAL: hypothesis}, deadline).conflict:
            return _grounds("no", conflict)
        return Verdict("unknown", countermodel=denial.model() if self.explain else None)


def _refute(known: dict[str, Term], hypothesis: Term, deadline: float) -> Verdict | None:
    """A `no` that rests on the premises, if they are consistent."""
    used = Check(known | {_GOAL: hypothesis}, deadline).conflict
    is_refuted = any(map(str.isdigit, used)) and not Check(known, deadline).conflict
    return _grounds("no", used) if is_refuted else None
