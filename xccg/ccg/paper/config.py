"""The config keys of the paper's design, with their defaults.

The defaults are chosen for users. `configs/paper.toml` has the paper's values.
"""

from dataclasses import dataclass
from typing import Literal

from xccg.bounds import Positive
from xccg.ccg.config import ExpectedF1Settings, GreedySettings
from xccg.shift_reduce.inventory import GrammarSettings
from xccg.shift_reduce.network import ParserShape
from xccg.tagger.network import TaggerShape
from xccg.text.words import WordSettings
from xccg.training.schedule import Schedule
from xccg.workspace.settings import RunSettings


@dataclass(frozen=True)
class TaggerSettings(TaggerShape, Schedule):
    """The keys under `pos` and `supertagger`: each tagger's network, and its training."""

    epochs: Positive = 10
    max_words: Positive = 64
    """Sentences with more words than this are left out of training."""


@dataclass(frozen=True)
class GlobalSettings(ExpectedF1Settings):
    """The keys under `xf1` in the paper's design."""

    greedy_epochs: int = 0
    """If this is not 0, `xf1` starts from the best of this many first greedy epochs. The best
    greedy model of all may fit its training trees so well that their k-best lists have few errors
    to learn from."""


@dataclass(frozen=True)
class Config(RunSettings):
    """The top level of a config for the paper's design. Each field is a key or a table of keys."""

    system: Literal["ccg"] = "ccg"
    parser_seed: int = 0
    """Is added to `seed` in the parser's stages. Runs that differ only here share their taggers."""
    folds: int = 3
    """The number of folds for jackknifing, in which the training data is tagged by taggers that did
    not see it. With 0 or 1, the final taggers tag the data that they were trained on."""
    conventions: Literal["detect", "shape", "ccgbank"] = "detect"
    """The rules that turn a derivation into dependencies. `detect` chooses by the treebank."""
    words: WordSettings = WordSettings()
    grammar: GrammarSettings = GrammarSettings()
    pos: TaggerSettings = TaggerSettings(
        epochs=3, hidden_size=64, window=3, suffix_size=16, learning_rate=0.004, decay=0.8
    )
    supertagger: TaggerSettings = TaggerSettings(epochs=6, decay=0.8)
    parser: ParserShape = ParserShape()
    greedy: GreedySettings = GreedySettings()
    xf1: GlobalSettings = GlobalSettings()
