"""The flags that open a model and steer its search, which several commands share."""

import argparse


def add_base_argument(parser: argparse.ArgumentParser) -> None:
    about = "a folder with the model's pretrained encoder (default: $XCCG_BASE, or else the Hub)"
    parser.add_argument("--base", metavar="DIR", help=about)


def add_engine_argument(parser: argparse.ArgumentParser) -> None:
    about = "jax never takes the faster CPU loops; auto (default) does where they agree with JAX"
    parser.add_argument("--engine", choices=("auto", "jax"), default="auto", help=about)


def add_decoding_arguments(parser: argparse.ArgumentParser) -> None:
    add_engine_argument(parser)
    add = parser.add_argument
    add("--beam", type=int, metavar="N", help="the beam's width (default: the model's)")
    add("--beta", type=float, metavar="X", help="keep supertags within this factor of the best")
    add("--plain", action="store_true", help="decode as the paper does: fragments may win")
    root = "a category that a whole sentence may have (S: with any feature); may be repeated"
    add("--root", action="append", metavar="CATEGORY", help=root)
