"""The flags that steer the search, which `parse` and `evaluate` share."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from xccg.errors import XccgError

if TYPE_CHECKING:
    from xccg.ccg.config import Decoding
    from xccg.ccg.parser import Parser


def add_base_argument(parser: argparse.ArgumentParser) -> None:
    about = "a folder with the model's pretrained encoder (default: $XCCG_BASE, or else the Hub)"
    parser.add_argument("--base", metavar="DIR", help=about)


def add_decoding_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--beam", type=int, metavar="N", help="the beam's width (default: the model's)")
    add("--beta", type=float, metavar="X", help="keep supertags within this factor of the best")
    add("--plain", action="store_true", help="decode as the paper does: fragments may win")
    root = "a category that a whole sentence may have (S: with any feature); may be repeated"
    add("--root", action="append", metavar="CATEGORY", help=root)


def decoding_from(args: argparse.Namespace, parser: Parser) -> Decoding:
    from xccg.workspace.settings import Setting, apply

    given = {name: getattr(args, name, None) for name in ("beam", "beta", "nbest")}
    settings = {k: Setting(value, f"--{k}") for k, value in given.items() if value is not None}
    if args.plain:
        settings["whole"] = Setting(False, "--plain")
    if args.root:
        settings["root"] = Setting(" ".join(args.root), "--root")
    return apply(parser.decoding, settings)


def refuse_decoding(args: argparse.Namespace, what: str) -> None:
    if args.beam is not None or args.beta is not None or args.plain or args.root:
        flags = "--beam, --beta, --plain and --root"
        raise XccgError(f"{flags} steer a CCG model; they do not go with {what}")
