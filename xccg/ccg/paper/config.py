"""Every setting of the paper's design, with defaults for users. `configs/` has the paper's."""

from dataclasses import dataclass
from typing import Annotated, Literal

from xccg.bounds import Bounds, Positive, Probability
from xccg.ccg.config import Candidates, ExpectedF1Settings
from xccg.shift_reduce.inventory import GrammarSettings
from xccg.shift_reduce.network import ParserShape
from xccg.tagger.network import TaggerShape
from xccg.text.words import WordSettings
from xccg.training.optimiser import Schedule


@dataclass(frozen=True)
class TaggerSettings(TaggerShape, Schedule):
    epochs: Positive = 10
    max_words: Positive = 64
    """Longer sentences are left out of training."""


@dataclass(frozen=True)
class GreedySettings(Schedule):
    epochs: Positive = 30
    batch_words: Positive = 1024
    learning_rate: float = 0.003
    decay: Probability = 0.85
    beta: Probability = 0.00025
    candidates: Candidates = 16
    """The most supertags of a word."""
    bptt: int = 0
    """Gradients are cut every so many actions. 0 never cuts them."""
    max_words: Positive = 64
    pretrain_tags: bool = False
    """Start POS and category embeddings from their contexts in the treebank, not at random."""
    watch_beam: Annotated[int, Bounds(0, 1024)] = 0
    """Unless 0, each epoch also logs dev LF at this beam. Beam 1 still chooses the epoch."""


@dataclass(frozen=True)
class Config:
    system: Literal["ccg"] = "ccg"
    seed: int = 0
    parser_seed: int = 0
    """Added to `seed` in the parser's stages, so that runs can differ there and share taggers."""
    epochs: Positive = 1000
    """Caps the epochs of every stage."""
    start_from: str = ""
    """A work directory, or a folder of them, from which to copy the stages that would be alike."""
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
    xf1: ExpectedF1Settings = ExpectedF1Settings()
