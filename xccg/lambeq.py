"""xccg as one of lambeq's parsers. It needs the `lambeq` extra."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tqdm.auto import tqdm

from xccg.ccg.parser import load
from xccg.ccg.result import Parse
from xccg.errors import InputError, XccgError
from xccg.formats.lambeq_json import format_lambeq
from xccg.grammar.derivation import fragments
from xccg.streaming.chunks import NBest

try:
    from lambeq import CCGParser, CCGTree
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}: install xccg with its lambeq extra") from error

__all__ = ["XccgParser"]


def ccg_tree(parses: NBest[Parse]) -> CCGTree:
    """The best parse as lambeq's tree. If there can be none, the error says why."""
    words = parses.sentence.words
    where = repr(" ".join(words[:12]) + " …" * (len(words) > 12))
    if parses.error:
        raise InputError(where, parses.error)
    best = parses[0]
    if len(fragments(best.derivation)) > 1:
        raise InputError(where, "the parse is in fragments")
    if not best.complete:
        raise InputError(where, "no parse has one of the root_cats")
    try:
        return CCGTree.from_json(format_lambeq(best.as_sentence()))
    except RecursionError:
        raise InputError(where, "the derivation is too deep for lambeq") from None


def _tokens(sentences: Any, tokenised: bool) -> list[list[str]]:
    batch = None if isinstance(sentences, str) else list(sentences)
    if batch is None or any(isinstance(sentence, str) == tokenised for sentence in batch):
        expected = "token lists" if tokenised else "strings"
        raise ValueError(f"with tokenised={tokenised}, sentences must be a list of {expected}")
    return [list(sentence) if tokenised else sentence.split() for sentence in batch]


class XccgParser(CCGParser):
    """Stands in for `BobcatParser`. A string is split on white space alone, as Bobcat splits it."""

    def __init__(
        self,
        model: str | Path | None = None,
        root_cats: Iterable[str] | None = None,
        verbose: str = "progress",
    ) -> None:
        roots = root_cats.split() if isinstance(root_cats, str) else list(root_cats or ())
        super().__init__(root_cats=roots or None, verbose=verbose)
        self._parser = load(model)

    def sentences2trees(
        self,
        sentences: Iterable[str] | Iterable[list[str]],
        tokenised: bool = False,
        suppress_exceptions: bool = False,
        verbose: str | None = None,
    ) -> list[CCGTree | None]:
        """A sentence without a tree raises `XccgError`, or gives None if that is suppressed."""
        batch, verbose = _tokens(sentences, tokenised), verbose or self.verbose
        if verbose == "text":
            print("Parsing sentences.", file=sys.stderr)
        lists = self._parser.parse(batch, root=self.root_cats)
        trees: list[CCGTree | None] = []
        for parses in tqdm(
            lists, "Parsing", len(batch), leave=False, disable=verbose != "progress"
        ):
            try:
                trees.append(ccg_tree(parses))
            except XccgError:
                if not suppress_exceptions:
                    raise
                trees.append(None)
        return trees
