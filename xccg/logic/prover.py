"""Asking Z3 whether formulas can all be true, and reading back why or why not."""

import itertools
import time
from collections.abc import Iterable, Mapping
from typing import Any

from xccg.errors import XccgError
from xccg.logic.terms import LETTERS, TRUTH, Term, symbols
from xccg.logic.writers import SORTS, ascii_name, smt_declarations, smt_term

try:
    import z3
except ModuleNotFoundError:
    raise XccgError("inference needs Z3: pip install 'xccg[logic]'") from None


class OutOfTime(Exception):
    """Z3 could settle a question neither way in the time that it had."""


class Prover:
    """Holds named formulas, of which each question takes some.

    Args:
        formulas: First-order formulas, by any names.
        background: Formulas that always hold, and that a proof does not name.
    """

    def __init__(self, formulas: Mapping[str, Term], background: Iterable[Term] = ()) -> None:
        background = list(background)
        self._symbols = symbols(*formulas.values(), *background)
        self._switches = {name: f"on{i}" for i, name in enumerate(formulas)}
        script = [smt_declarations(self._symbols), *(f"(assert {smt_term(f)})" for f in background)]
        for name, switch in self._switches.items():
            script.append(f"(declare-const {switch} Bool)")
            script.append(f"(assert (=> {switch} {smt_term(formulas[name])}))")
        self._script = "".join(script)

    def conflict(self, names: Iterable[str], deadline: float) -> list[str] | None:
        """Those of the named formulas that contradict each other, or None if all can be true.

        It raises `OutOfTime` at the deadline, which is in the seconds of `time.monotonic`.
        """
        names = list(names)
        self._solver = solver = z3.SimpleSolver()
        solver.set(timeout=max(1, min(int(1000 * (deadline - time.monotonic())), 2**31)))
        solver.from_string(self._script)
        result = solver.check([z3.Bool(self._switches[name]) for name in names])
        if result == z3.unknown:
            if "interrupted" in solver.reason_unknown():
                raise KeyboardInterrupt
            raise OutOfTime
        if result == z3.sat:
            return None
        core = {switch.decl().name() for switch in solver.unsat_core()}
        return [name for name in names if self._switches[name] in core]

    def model(self) -> list[str]:
        """The true atoms and the values, in the model that the last question found."""
        model = self._solver.model()
        universes = {sort.name(): model.get_universe(sort) for sort in model.sorts()}
        individuals: dict[Any, list[Any]] = {t: universes.get(s, []) for t, s in SORTS.items()}
        shown = {
            str(one): f"{LETTERS[sort]}{number}"
            for sort, universe in individuals.items()
            for number, one in enumerate(universe, 1)
        }
        declared, facts = {d.name(): d for d in model.decls()}, []
        for symbol in self._symbols:
            if (declaration := declared.get(ascii_name(symbol))) is None:
                continue
            for args in itertools.product(*(individuals.get(s, []) for s in symbol.arguments)):
                value = str(model.eval(declaration(*args), model_completion=True))
                atom = f"{symbol.name}({','.join(shown[str(one)] for one in args)})"
                atom = atom.removesuffix("()")
                if symbol.type != TRUTH or value == "True":
                    facts.append(atom if value == "True" else f"{atom} = {shown.get(value, value)}")
        return facts
