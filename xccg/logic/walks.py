"""Walks over terms."""

from collections.abc import Callable, Iterator

from xccg.logic.terms import App, Bind, Symbol, Term, Var, join, symbol_of


def subterms(term: Term) -> Iterator[Term]:
    """The term and all that it holds, from left to right."""
    pending = [term]
    while pending:
        yield (term := pending.pop())
        if isinstance(term, App):
            pending += reversed(term.args)
        elif isinstance(term, Bind):
            pending.append(term.body)


def symbols(*terms: Term) -> list[Symbol]:
    """Each symbol of the terms once, in the order in which they appear."""
    found = (symbol_of(part) for term in terms for part in subterms(term))
    return list(dict.fromkeys(filter(None, found)))


def free_variables(term: Term) -> set[Var]:
    if isinstance(term, Var):
        return {term}
    if isinstance(term, Bind):
        return free_variables(term.body) - {term.var}
    own = {term.head} if isinstance(term.head, Var) else set()
    return own.union(*map(free_variables, term.args))


def rewrite(term: Term, change: Callable[[App], Term]) -> Term:
    """The term with `change` made to each application, the innermost first."""
    if isinstance(term, Var):
        return term
    if isinstance(term, Bind):
        return Bind(term.kind, term.var, rewrite(term.body, change))
    args = tuple([rewrite(argument, change) for argument in term.args])
    if term.head in ("&", "|"):
        return join(str(term.head), args)
    return change(App(term.head, args, term.type))
