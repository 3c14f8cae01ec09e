"""Every setting of the paper's design, with defaults for users. `configs/` has the paper's."""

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
    epochs: Positive = 10
    max_words: Positive = 64
    """Longer sentences are left out of training."""


@dataclass(frozen=True)
class GlobalSettings(ExpectedF1Settings):
    greedy_epochs: int = 0
    """Unless 0, it starts from a greedy model of only so many epochs. The best one may know its
    training trees so well that their lists have few errors to learn from."""


@dataclass(frozen=True)
class Config(RunSettings):
    system: Literal["ccg"] = "ccg"
    parser_seed: int = 0
    """Added to `seed` in the parser's stages, so that runs can differ there and share taggers."""
    folds: int = 3
    """Of the jackknife. With 0 or 1, the taggers tag their own training data."""
    conventions: Literal["detect", "shape", "ccgbank"] = "detect"
    words: WordSettings = WordSettings()
    grammar: GrammarSettings = GrammarSettings()
    pos: TaggerSettings = TaggerSettings(
        epochs=3, hidden_size=64, window=3, suffix_size=16, learning_rate=0.004, decay=0.8
    )
    supertagger: TaggerSettings = TaggerSettings(epochs=6, decay=0.8)
    parser: ParserShape = ParserShape()
    greedy: GreedySettings = GreedySettings()
    xf1: GlobalSettings = GlobalSettings()
