"""Formulas in TPTP and in SMT-LIB, whose symbols are plain ASCII and each have one type."""

import functools
import re
from collections.abc import Iterable

from xccg.logic.terms import (
    ENTITY,
    EVENT,
    LETTERS,
    NUMBER,
    SET,
    TRUTH,
    WORLD,
    App,
    Bind,
    Symbol,
    Term,
    Type,
    Var,
    subterms,
    symbol_of,
    symbols,
)

SORTS: dict[Type, str] = {ENTITY: "Entity", EVENT: "Event", WORLD: "World", SET: "Group"}
_SMT_SORTS = SORTS | {NUMBER: "Int", TRUTH: "Bool"}
_SMT = {"&": "and", "|": "or", "-": "not", "->": "=>", "<->": "=", "all": "forall"}
_TPTP = {"->": "=>", "<->": "<=>", "all": "!", "exists": "?"}
_TPTP_ARITHMETIC = {">": "$greater", ">=": "$greatereq", "+": "$sum", "*": "$product"}
_TPTP_SORTS: dict[Type, str] = {NUMBER: "$int", TRUTH: "$o"}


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


def _tptp_term(term: Term) -> str:
    if isinstance(term, Var):
        return term.name.upper()
    if isinstance(term, Bind):
        sort = ": $int" if term.var.type == NUMBER else ""
        return f"({_TPTP[term.kind]}[{term.var.name.upper()}{sort}]: {_tptp_term(term.body)})"
    head, args = str(term.head), list(map(_tptp_term, term.args))
    if head in ("&", "|", "->", "<->", "="):
        empty = "$true" if head == "&" else "$false"
        return f"({f' {_TPTP.get(head, head)} '.join(args)})" if args else empty
    if head == "-":
        return f"(~ {args[0]})"
    name = ascii_name(own) if (own := symbol_of(term)) else _TPTP_ARITHMETIC.get(head, head)
    return f"{name}({','.join(args)})" if args else name


def tptp(formula: Term, name: str) -> str:
    """A formula as a named axiom: in FOF, or if it has arithmetic, in TFF after its types."""
    name = re.sub("[^a-zA-Z0-9]", "_", name)
    if not any(isinstance(part, App | Var) and part.type == NUMBER for part in subterms(formula)):
        return f"fof({name}, axiom, {_tptp_term(formula)}).\n"
    lines = []
    for number, symbol in enumerate(symbols(formula), 1):
        if NUMBER in (symbol.type, *symbol.arguments):
            *taken, result = (_TPTP_SORTS.get(s, "$i") for s in (*symbol.arguments, symbol.type))
            domain = f"({' * '.join(taken)})" if len(taken) > 1 else "".join(taken)
            kind = f"{domain} > {result}" if taken else result
            lines.append(f"tff({name}_type{number}, type, {ascii_name(symbol)}: {kind}).\n")
    return "".join([*lines, f"tff({name}, axiom, {_tptp_term(formula)}).\n"])
