"""The flags that open a model and steer its search, which several commands share."""

import argparse


def add_base_argument(parser: argparse.ArgumentParser) -> None:
    about = (
        "a folder with the pretrained encoder that a model such as large needs (default: "
        "$XCCG_BASE, or else download it from the Hugging Face Hub)"
    )
    parser.add_argument("--base", metavar="DIR", help=about)


def add_engine_argument(parser: argparse.ArgumentParser) -> None:
    about = (
        "auto (the default) uses faster CPU loops where they are known to agree with the JAX "
        "code; jax always runs the JAX code"
    )
    parser.add_argument("--engine", choices=("auto", "jax"), default="auto", help=about)


def add_beta_argument(parser: argparse.ArgumentParser) -> None:
    about = (
        "keep the supertags whose probability is at least X times that of the word's best "
        "supertag (default: the model's)"
    )
    parser.add_argument("--beta", type=float, metavar="X", help=about)


def add_decoding_arguments(parser: argparse.ArgumentParser) -> None:
    add_engine_argument(parser)
    add = parser.add_argument
    add("--beam", type=int, metavar="N", help="the beam's width (default: the model's)")
    add_beta_argument(parser)
    about = "use the paper's plain decoding, in which the best parse may be in fragments"
    add("--plain", action="store_true", help=about)
    root = (
        "a category that a sentence may have at its root; a bare S matches any feature; may be "
        "repeated"
    )
    add("--root", action="append", metavar="CATEGORY", help=root)
