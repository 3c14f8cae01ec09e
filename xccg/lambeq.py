"""xccg as one of lambeq's parsers. It needs the `lambeq` extra."""

import logging
import re
import sys
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import Any

import jax
from tqdm.auto import tqdm

from xccg.ccg.parser import load
from xccg.ccg.result import Parse
from xccg.errors import BadType, BadValue, InputError, XccgError
from xccg.formats.lambeq_json import format_lambeq
from xccg.grammar.derivation import fragments
from xccg.streaming.chunks import NBest

try:
    from lambeq import CCGParser, CCGTree
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}: install xccg with its lambeq extra") from error

__all__ = ["XccgParser"]

_BOBCAT_MODELS = ("bobcat", "bert")
_PLATFORMS = {"cpu": "cpu", "cuda": "gpu", "mps": "metal", "xla": "tpu"}
"""JAX's names for PyTorch's devices."""
_log = logging.getLogger(__name__)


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


def _listed(items: Any, name: str) -> list[Any]:
    if not isinstance(items, Iterable):
        raise BadType(name, f"must be a list, not {items!r:.60}")
    return list(items)


def _tokens(sentences: Any, tokenised: bool) -> list[list[str]]:
    batch = None if isinstance(sentences, str) else _listed(sentences, "sentences")
    if batch is None or any(isinstance(sentence, str) == tokenised for sentence in batch):
        expected = "token lists" if tokenised else "strings"
        raise BadValue("sentences", f"with tokenised={tokenised}, must be a list of {expected}")
    return [_listed(each, "a sentence") if tokenised else each.split() for each in batch]


def _check_device(device: object) -> None:
    """The parser runs where JAX does, so a wish for another kind of device gets a warning."""
    name = ("cpu" if device < 0 else "cuda") if isinstance(device, int) else str(device)
    if not (platform := _PLATFORMS.get(re.sub(r":\d+$", "", name))):
        raise BadValue("device", f"is {name!r}; give a number or one of {', '.join(_PLATFORMS)}")
    if platform != (backend := jax.default_backend().lower()):
        _log.warning(
            "device %s is ignored, since JAX runs on the %s; set JAX_PLATFORMS to choose another",
            name,
            backend,
        )


class XccgParser(CCGParser):
    """A parser for lambeq, which can replace `BobcatParser`. It needs the extra `lambeq`.

    It inherits `sentence2diagram`, `sentences2diagrams` and `sentence2tree` from lambeq's
    `CCGParser`. Like Bobcat, it splits a string on white space alone.

    Args:
        model: A CCG model, as for `xccg.load`. The names of Bobcat's models, `bobcat` and `bert`,
            mean the default model.
        root_cats: The categories that a sentence may have at its root. By default, any may be.
        verbose: `progress` shows a progress bar, `text` prints a line, and `suppress` is silent.
        model_name_or_path: Bobcat's name for the argument `model`.
        device: A PyTorch device. JAX chooses where the parser runs, so this argument only gives a
            warning if JAX chose another kind of device.
        batch_size: The largest number of sentences to parse at once.

    Examples:
        >>> lambeq_parser = XccgParser(root_cats=["S"], verbose="suppress")
        >>> print(lambeq_parser.sentence2diagram("man prepares tasty sauce").cod)
        s
    """

    def __init__(
        self,
        model: str | Path | None = None,
        root_cats: Iterable[str] | None = None,
        verbose: str = "progress",
        *,
        model_name_or_path: str | Path | None = None,
        device: object = None,
        batch_size: int | None = None,
    ) -> None:
        if model is not None and model_name_or_path is not None:
            raise BadValue("model_name_or_path", "is another name for model; give only one")
        if not (batch_size is None or (isinstance(batch_size, Integral) and batch_size >= 1)):
            raise BadValue("batch_size", f"must be at least 1, not {batch_size!r:.60}")
        if device is not None:
            _check_device(device)
        if (model := model or model_name_or_path) in _BOBCAT_MODELS and not Path(model).is_dir():
            model = None
        roots = root_cats.split() if isinstance(root_cats, str) else root_cats or ()
        super().__init__(root_cats=_listed(roots, "root_cats") or None, verbose=verbose)
        self._parser, self.batch_size = load(model), batch_size

    def sentences2trees(
        self,
        sentences: Iterable[str] | Iterable[list[str]],
        tokenised: bool = False,
        suppress_exceptions: bool = False,
        verbose: str | None = None,
    ) -> list[CCGTree | None]:
        """Parses sentences into lambeq's CCG trees.

        Args:
            sentences: A string for each sentence, or a list of tokens if `tokenised` is true.
            tokenised: Whether the sentences are lists of tokens.
            suppress_exceptions: Whether a sentence without a tree gives `None` instead of an error.
            verbose: Replaces the parser's `verbose` for this call.

        Returns:
            The tree of each sentence.

        Raises:
            XccgError: A sentence is empty or too long, its parse is in fragments, or no parse has
                one of the `root_cats`.

        Examples:
            >>> tree, missing = lambeq_parser.sentences2trees(["she naps", ""], False, True)
            >>> tree.text, missing
            ('she naps', None)
        """
        batch, verbose = _tokens(sentences, tokenised), verbose or self.verbose
        if verbose == "text":
            print("Parsing sentences.", file=sys.stderr)
        lists = self._parser.parse(batch, batch_size=self.batch_size, root=self.root_cats)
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
