"""A formula in SMT-LIB, which is how Z3 reads it."""

import functools
import re
from collections.abc import Iterable

from xccg.logic.terms import Bind, Symbol, Term, Var, symbol_of
from xccg.logic.types import ENTITY, EVENT, LETTERS, NUMBER, SET, TRUTH, WORLD, Type
from xccg.logic.walks import symbols

SORTS: dict[Type, str] = {ENTITY: "Entity", EVENT: "Event", WORLD: "World", SET: "Group"}
_SMT_SORTS = SORTS | {NUMBER: "Int", TRUTH: "Bool"}
_SMT = {"&": "and", "|": "or", "-": "not", "->": "=>", "<->": "=", "all": "forall"}


@functools.lru_cache(maxsize=1 << 16)
def ascii_name(symbol: Symbol) -> str:
    """The name, then a letter for the sort of each argument, and a capital for that of a value.

    So the noun `fish_x` is not the verb `fish_e`, and no word is a reserved one.
    """
    name = re.sub("[^a-z0-9_]", lambda found: f"_u{ord(found[0]):x}_", symbol.name)
    value = "" if symbol.type == TRUTH else LETTERS[str(symbol.type)].upper()
    arguments = "".join(LETTERS[str(sort)] for sort in symbol.arguments)
    return f"{'' if name[0].isalpha() else 'xX'}{name}_{arguments}{value}"


def smt_term(term: Term) -> str:
    """A first-order term or formula in SMT-LIB."""
    if isinstance(term, Var):
        return term.name
    if isinstance(term, Bind):
        variable = f"(({term.var.name} {_SMT_SORTS[term.var.type]}))"
        return f"({_SMT.get(term.kind, term.kind)} {variable} {smt_term(term.body)})"
    head = ascii_name(own) if (own := symbol_of(term)) else _SMT.get(str(term.head), term.head)
    if not term.args:
        return {"and": "true", "or": "false"}.get(str(head), str(head))
    return f"({head} {' '.join(map(smt_term, term.args))})"


def smt_declarations(used: Iterable[Symbol]) -> str:
    """The commands that declare the sorts and these symbols."""
    lines = [" ".join(f"(declare-sort {sort} 0)" for sort in SORTS.values())]
    for symbol in used:
        arguments = " ".join(_SMT_SORTS[sort] for sort in symbol.arguments)
        lines.append(f"(declare-fun {ascii_name(symbol)} ({arguments}) {_SMT_SORTS[symbol.type]})")
    return "".join(f"{line}\n" for line in lines)


def smt(formula: Term) -> str:
    """A script that declares a formula's symbols and asserts it."""
    return f"{smt_declarations(symbols(formula))}(assert {smt_term(formula)})\n"
