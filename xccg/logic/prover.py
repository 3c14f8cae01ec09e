"""Asking Z3 whether formulas can all be true, and reading back why or why not."""

import itertools
import time
from collections.abc import Mapping
from typing import Any

from xccg.errors import XccgError
from xccg.logic.counting import for_prover
from xccg.logic.smtlib import SORTS, ascii_name, smt_declarations, smt_term
from xccg.logic.terms import Term
from xccg.logic.types import LETTERS
from xccg.logic.walks import symbols

try:
    import z3
except ModuleNotFoundError:
    raise XccgError("inference needs Z3: pip install 'xccg[logic]'") from None


class Check:
    """Whether some formulas can all be true. It raises `TimeoutError` if Z3 cannot tell.

    Args:
        formulas: The formulas, by any names.
        deadline: In the seconds of `time.monotonic`.
    """

    def __init__(self, formulas: Mapping[str, Term], deadline: float) -> None:
        named, background = for_prover(formulas.values())
        self._symbols, used = symbols(*named), symbols(*named, *background)
        script = [smt_declarations(used), *(f"(assert {smt_term(f)})" for f in background)]
        for i, formula in enumerate(named):
            script.append(f"(declare-const on{i} Bool) (assert (=> on{i} {smt_term(formula)}))")
        self._solver = solver = z3.SimpleSolver()
        solver.set(timeout=max(1, min(int(1000 * (deadline - time.monotonic())), 2**31)))
        solver.from_string("".join(script))
        if (result := solver.check([z3.Bool(f"on{i}") for i in range(len(named))])) == z3.unknown:
            raise KeyboardInterrupt if "keyboard" in solver.reason_unknown() else TimeoutError
        core = {each.decl().name() for each in solver.unsat_core()} if result == z3.unsat else ()
        self.conflict = [name for i, name in enumerate(formulas) if f"on{i}" in core]
        """The names of those that contradict each other. It is empty if all can be true."""

    def model(self) -> list[str]:
        """The true atoms and the values, in a model of the formulas."""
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
                atom = f"{symbol.name}({','.join(shown[str(a)] for a in args)})".removesuffix("()")
                if value != "False":
                    facts.append(atom if value == "True" else f"{atom} = {shown.get(value, value)}")
        return facts
