"""Scores a model, a checkpoint or a file of parses against gold dependencies or trees.

python launch/evaluate.py --gold FILE (--model DIR [--beam N] [--beta X] | --predicted FILE)
"""

import sys
from collections.abc import Sequence

from absl import flags

from xccg.cli.main import run_script
from xccg.experiments.evaluation import Request, evaluate
from xccg.grammar.conventions import CONVENTIONS
from xccg.metrics.evaluation import BREAKDOWNS
from xccg.treebank.ccgbank import SECTIONS

flags.DEFINE_string("gold", None, "A treebank or dependency file, or a folder.", required=True)
flags.DEFINE_enum("split", "dev", list(SECTIONS), "Of a folder.")
flags.DEFINE_string("supertags", None, "Gold word|POS|category lines, for a dependency file.")
flags.DEFINE_string("model", None, "A model, run or checkpoint. The default is the bundled one.")
flags.DEFINE_string("predicted", None, "A file of parses, in place of a model.")
flags.mark_flags_as_mutual_exclusive(["model", "predicted"])
flags.DEFINE_string("base", None, "A folder with the model's pretrained encoder.")
flags.DEFINE_integer("beam", None, "The beam's width. The default is the model's.")
flags.DEFINE_float("beta", None, "Keep supertags within this factor of the best.")
flags.DEFINE_bool("plain", False, "Decode as the paper does: fragments may win.")
flags.DEFINE_multi_string("root", None, "A category that a whole sentence may have.")
flags.DEFINE_string("baseline", None, "Other parses, to compare by a paired bootstrap.")
flags.DEFINE_bool("parsed_only", False, "Leave out unparsed sentences, as C&C does.")
flags.DEFINE_alias("parsed-only", "parsed_only")
flags.DEFINE_multi_enum("by", [], list(BREAKDOWNS), "Break the scores down.")
flags.DEFINE_enum("conventions", None, list(CONVENTIONS), "The default is the model's.")
flags.DEFINE_string("prm", None, "For trees: EVALB's parameters. The default is Collins's.")
flags.DEFINE_bool("errors", False, "For trees: count bracket errors by type.")
flags.DEFINE_bool("json", False, "Print one JSON object.")


def main(_: Sequence[str]) -> None:
    sys.stdout.write(evaluate(Request._make(flags.FLAGS[name].value for name in Request._fields)))


if __name__ == "__main__":
    run_script(main)
