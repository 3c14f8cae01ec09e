"""A formula in TPTP, the language of first-order provers such as E and Vampire."""

import re

from xccg.logic.smtlib import ascii_name
from xccg.logic.terms import App, Bind, Term, Var, symbol_of
from xccg.logic.types import NUMBER, TRUTH, Type
from xccg.logic.walks import subterms, symbols

_TPTP = {"->": "=>", "<->": "<=>", "all": "!", "exists": "?"}
_TPTP_ARITHMETIC = {">": "$greater", ">=": "$greatereq", "+": "plus", "*": "times"}
"""E rejects `$sum` and `$product`, so those two are functions that have a type and no meaning."""
_TPTP_SORTS: dict[Type, str] = {NUMBER: "$int", TRUTH: "$o"}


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
    heads = {part.head for part in subterms(formula) if isinstance(part, App)}
    lines = [
        f"tff({name}_{function}, type, {function}: ($int * $int) > $int).\n"
        for function in (_TPTP_ARITHMETIC[sign] for sign in "*+" if sign in heads)
    ]
    for number, symbol in enumerate(symbols(formula), 1):
        if NUMBER in (symbol.type, *symbol.arguments):
            *taken, result = (_TPTP_SORTS.get(s, "$i") for s in (*symbol.arguments, symbol.type))
            domain = f"({' * '.join(taken)})" if len(taken) > 1 else "".join(taken)
            kind = f"{domain} > {result}" if taken else result
            lines.append(f"tff({name}_type{number}, type, {ascii_name(symbol)}: {kind}).\n")
    return "".join([*lines, f"tff({name}, axiom, {_tptp_term(formula)}).\n"])
