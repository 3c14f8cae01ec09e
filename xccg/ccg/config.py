"""The settings of decoding, and of the parser's own stages."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from xccg.bounds import RANKED, Beam, Bounds, Positive, Probability
from xccg.training.schedule import Schedule

Candidates = Annotated[int, Bounds(1, RANKED)]
Pool = Literal["beam", "forest", "samples"]


@dataclass(frozen=True)
class Decoding:
    """How the parser searches. Each model stores its defaults for these settings."""

    beam: Beam = 8
    """The number of states that the beam search keeps at each step."""
    beta: Probability = 0.09
    """A supertag is tried if its probability is at least β times that of the word's best one."""
    nbest: Beam = 1
    """The largest number of parses to give for each sentence."""
    whole: bool = True
    """True is default decoding, which merges equivalent states and insists on a complete
    derivation. False is plain decoding, which does neither, as in the paper."""
    root: str = ""
    """The categories that a complete derivation may have at its root, separated by spaces. A bare
    `S` matches any feature. An empty string allows every category."""
    candidates: Annotated[int, Bounds(0, RANKED)] = 0
    """The largest number of supertags that the beam tries for a word. With 0, `beta` decides."""


@dataclass(frozen=True)
class GreedySettings(Schedule):
    """The keys under `greedy`: the stage that trains on gold actions, by the cross-entropy loss."""

    epochs: Positive = 30
    batch_words: Positive = 1024
    learning_rate: float = 0.003
    decay: Probability = 0.85
    beta: Probability = 0.00025
    """A supertag is a candidate if its probability is at least β times that of the word's best."""
    candidates: Candidates = 16
    """The largest number of candidate supertags for a word."""
    bptt: int = 0
    """Gradients are cut after every `bptt` actions. With 0, they are never cut."""
    max_words: Positive = 64
    """Sentences with more words than this are left out of training."""
    watch_beam: Annotated[int, Bounds(0, 1024)] = 0
    """If this is not 0, each epoch also logs the dev LF with a beam of this width. The best epoch
    is still chosen by greedy search."""


@dataclass(frozen=True)
class ExpectedF1Settings(Schedule):
    """The keys under `xf1`: the stage that trains on k-best lists, by default for expected F1."""

    epochs: int = 3
    learning_rate: float = 0.0002
    """The rate is low, since a higher one lowers the trained model's dev LF for several epochs."""
    decay: Probability = 0.7
    embedding_rate: float = 1.0
    beta: Probability = 0.09
    """A supertag is a candidate if its probability is at least β times that of the word's best. In
    the paper's design, the trained model also parses with this β by default."""
    candidates: Candidates = 4
    """The largest number of candidate supertags for a word."""
    beam: Beam = 8
    """The width of the beam during training."""
    whole: bool = True
    """Whether to search, and to choose the best epoch, by default decoding. If false, the stage
    uses plain decoding, as the paper does."""
    scale: float = 1.0
    """Multiplies the scores of a k-best list before a softmax turns them into probabilities."""
    dropout: bool = True
    """Whether dropout stays on in this stage."""
    max_words: Positive = 48
    """Sentences with more words than this are left out of training."""
    loss: str = "expected_f1"
    """The loss: `expected_f1`, `likelihood`, `margin`, or your function as `module:function`."""
    options: dict[str, Any] = field(default_factory=dict, hash=False)
    """Keyword arguments for your loss. For example, `xf1.options.weight` sets `weight`."""
    force_gold: bool = False
    """Whether to add each word's gold supertag to its candidates. The losses `likelihood` and
    `margin` always do so."""
    pool: Pool = "beam"
    """Where the k-best list comes from. `beam` takes the sequences that the beam finished, as in
    the paper. `forest` takes the best parses of the packed forest. `samples` draws from the
    model."""
    pool_size: Beam = 16
    """The number of parses in a k-best list that comes from `forest` or `samples`."""
    lists: Literal["fresh", "fixed"] = "fresh"
    """`fresh` searches with the current weights. `fixed` searches with the stage's starting
    weights, so the k-best lists never change and training amounts to reranking."""
    fragment_weight: Probability = 1.0
    """Multiplies the reward of a parse that is in fragments."""
    imitation_weight: float = 0.0
    """The weight of an added cross-entropy loss on one good parse, which is drawn from the k-best
    list. This loss keeps such parses in the beam."""
    imitation_sharpness: float = 2.0
    """How much each correct dependency adds to a parse's log odds of being drawn for that loss."""
    whole_weight: float = 0.0
    """The weight of an added loss, which is minus the log probability that a finished sequence is a
    complete derivation. This loss keeps complete derivations in the beam."""
