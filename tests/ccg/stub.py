"""A parser whose networks are stubs, to test all that surrounds them without compiling anything.

As a module it is the `xccg` command with that parser.
"""

import signal
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from xccg import api
from xccg.ccg import parser
from xccg.ccg.config import Decoding
from xccg.ccg.design import Hypothesis
from xccg.ccg.model import Model
from xccg.cli.main import main
from xccg.formats.auto import parse_auto
from xccg.grammar.conventions import CONVENTIONS
from xccg.shift_reduce.inventory import GrammarSettings, collect
from xccg.tagger.tagging import Ranking
from xccg.text.vocabulary import Vocabulary
from xccg.workspace import runtime
from xccg.workspace.models import find_model

COMPOUND = parse_auto("(<T N 1 2> (<L N/N NN NN barn N/N>) (<L N NN NN owls N>) )")
INVENTORY = collect([COMPOUND], GrammarSettings())
MODIFIER, NOUN, APPLY, FINISH = INVENTORY.oracle(COMPOUND)


def tag(lengths):
    ranking = Ranking(np.zeros((sum(lengths), 2), int), np.ones((sum(lengths), 2)))
    return SimpleNamespace(lengths=lengths, pos=np.zeros(sum(lengths), int), supertags=ranking)


def search(tagged, decoding, constraints):
    """Every sentence is a compound noun, or else loose nouns. Scores betray the chunk's size."""
    score = -len(tagged.lengths)
    return [
        [
            Hypothesis(
                INVENTORY, [*[MODIFIER] * (n - 1), NOUN, *[APPLY] * (n - 1), FINISH], score, True
            ),
            Hypothesis(INVENTORY, [*[NOUN] * n, FINISH], score - 1, n == 1),
        ][: decoding.nbest if n else 0]
        for n in tagged.lengths
    ]


def install(monkeypatch):
    """Returns the parser, which is from now on the one that commands load."""
    monkeypatch.setattr(parser, "Decoder", lambda *_: search)
    monkeypatch.setattr("xccg.ccg.nbest.alternatives", lambda *_: ())
    conventions = CONVENTIONS["ccgbank"]
    design = SimpleNamespace(pos_tags=("NN",), inventory=INVENTORY, conventions=conventions)
    design.encode, design.tagging = lambda sentences: list(map(len, sentences)), lambda *_: tag
    design.encoder = SimpleNamespace(words=Vocabulary(()))
    design.obey_pos = lambda tagged, word, tag: None
    design.for_parsing = lambda params, dtype="float32": design
    stub = parser.Parser(Model(design, {"parser": {}}, Decoding(), find_model(None)))

    def load(model, base=None, dtype="auto", engine="auto"):
        stub.dtype = dtype.replace("auto", "float32")
        return stub

    monkeypatch.setattr(api, "load", load)
    monkeypatch.setattr(runtime, "prepare", lambda: None)
    return stub


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    install(pytest.MonkeyPatch())
    sys.exit(main())
