"""Every setting of the CCG system, with defaults tuned for users. `configs/` has the paper's."""

from dataclasses import dataclass
from typing import Annotated, Literal

from xccg.bounds import RANKED, Beam, Bounds, Positive, Probability
from xccg.shift_reduce.inventory import GrammarSettings
from xccg.shift_reduce.network import ParserShape
from xccg.tagger.network import TaggerShape
from xccg.training.optimiser import Schedule

Candidates = Annotated[int, Bounds(1, RANKED)]


@dataclass(frozen=True)
class WordSettings:
    vectors: str = "english"
    """`english` for the bundled vectors, `none`, or a GloVe, word2vec or `.npz` file."""
    size: Positive = 50
    """The size of word embeddings when there are no vectors."""
    max_vectors: Positive = 100_000
    """Beyond this many of a file's first words, only those in the training data are kept."""
    min_count: Positive = 2
    min_documents: Positive = 1
    """A word is learnt only if this many documents have it."""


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
class ExpectedF1Settings(Schedule):
    epochs: int = 3
    learning_rate: float = 0.0012
    decay: Probability = 0.7
    beta: Probability = 0.09
    """Also the trained model's default."""
    candidates: Candidates = 4
    beam: Beam = 8
    scale: float = 1.0
    """Multiplies the scores of a k-best list before they are renormalised."""
    dropout: bool = True
    max_words: Positive = 48
    loss: str = "expected_f1"
    """Or `likelihood`, `margin`, or a function of your own as `module:function`."""
    violation: Literal["max", "early"] = "max"
    """Once the gold sequence is off the beam, it is compared where furthest behind, or at once."""
    force_gold: bool = False
    """Put the gold supertag among the candidates, as `likelihood` and `margin` always do."""
    lists: Literal["fresh", "fixed"] = "fresh"
    """`fixed` keeps the k-best lists of the greedy model, which is reranking."""
    reward: Literal["labelled", "unlabelled"] = "labelled"
    recall_weight: float = 1.0
    """The β of the reward's Fβ."""
    fragment_weight: Probability = 1.0
    """Multiplies the reward of a parse that has several roots."""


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
