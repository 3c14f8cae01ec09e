"""Train a parser on a treebank, or resume its training."""

import argparse

from xccg.cli.decoding import add_base_argument


def add_config_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="a TOML file of settings")
    parser.add_argument(
        "--set",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="override one setting, as in epochs=2 or folds=10; may be repeated",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    about = (
        "the training data: a treebank file, or the folder of CCGbank or the Penn Treebank; "
        "with --init, it may also be a file of dependencies or of corrected JSON parses"
    )
    parser.add_argument("--train", metavar="FILE", required=True, help=about)
    about = (
        "held-out data of the same kind, on which the best epoch is chosen; optional with --init"
    )
    parser.add_argument("--dev", metavar="FILE", help=about)
    about = "the work directory for checkpoints and models; the same command resumes from it"
    parser.add_argument("--workdir", metavar="DIR", required=True, help=about)
    parser.add_argument(
        "--init", metavar="MODEL", help="a trained joint model to start from, such as ccg or large"
    )
    add_base_argument(parser)
    add_config_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from xccg.experiments.training import train
    from xccg.workspace import runtime

    runtime.prepare(training=True)
    train(args.train, args.dev, args.workdir, args.config, args.set, init=args.init, base=args.base)
