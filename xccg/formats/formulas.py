"""Each parse's formula: in NLTK's syntax, in TPTP and in SMT-LIB."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from xccg.formats.escaping import visible
from xccg.formats.tptp import tptp
from xccg.grammar.derivation import Sentence
from xccg.logic.smtlib import smt
from xccg.logic.terms import LogicError, Term

if TYPE_CHECKING:
    from xccg.logic.lexicon import Lexicon

RESET = "(reset)\n"
"""Between SMT scripts, each of which declares its own symbols."""
_log = logging.getLogger(__name__)


def _formulas(parses: Sequence[Sentence], lexicon: Lexicon | None) -> Iterator[Term | LogicError]:
    from xccg.logic.composition import formula  # Not above, so that other formats start quickly.

    for parse in parses:
        try:
            yield formula(parse.derivation, lexicon)
        except LogicError as error:
            _log.warning("%s", visible(f"sentence {parse.id} has no formula: {error}"))
            yield error


def _comment(mark: str, name: str, reason: object = None) -> str:
    text = f"sentence {name}" + (f" has no formula: {reason}" if reason else "")
    return f"{mark} {ascii(text)[1:-1]}\n"


def format_logic(parses: Sequence[Sentence], _: object, lexicon: Lexicon | None = None) -> str:
    found = _formulas(parses, lexicon)
    return "".join("\n" if isinstance(each, LogicError) else f"{each}\n" for each in found)


def format_tptp(parses: Sequence[Sentence], _: object, lexicon: Lexicon | None = None) -> str:
    name = parses[0].id
    return "".join(
        _comment("%", name, each)
        if isinstance(each, LogicError)
        else tptp(each, f"s{name}" + f"_rank{rank}" * (rank > 1))
        for rank, each in enumerate(_formulas(parses, lexicon), 1)
    )


def format_smt(parses: Sequence[Sentence], _: object, lexicon: Lexicon | None = None) -> str:
    name = parses[0].id
    return RESET.join(
        _comment(";", name, each)
        if isinstance(each, LogicError)
        else _comment(";", name) + smt(each)
        for each in _formulas(parses, lexicon)
    )


def unparsed_tptp(name: str, reason: str, _: object) -> str:
    return _comment("%", name, reason)


def unparsed_smt(name: str, reason: str, _: object) -> str:
    return _comment(";", name, reason)
