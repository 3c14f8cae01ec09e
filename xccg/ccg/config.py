"""The settings of decoding, and of the parser's own stages."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from xccg.bounds import RANKED, Beam, Bounds, Positive, Probability
from xccg.training.schedule import Schedule

Candidates = Annotated[int, Bounds(1, RANKED)]
Pool = Literal["beam", "forest", "samples"]


@dataclass(frozen=True)
class Decoding:
    """How to search. A model stores its own defaults."""

    beam: Beam = 8
    beta: Probability = 0.09
    nbest: Beam = 1
    whole: bool = True
    """Merge states that mean the same, and insist on one root. The paper does neither."""
    root: str = ""
    """The categories that a complete derivation may have, separated by spaces. A bare `S` stands
    for one with any feature. Empty allows all."""
    candidates: Annotated[int, Bounds(0, RANKED)] = 0
    """The most supertags of a word in the beam. 0 lets β decide."""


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
    watch_beam: Annotated[int, Bounds(0, 1024)] = 0
    """Unless 0, each epoch also logs dev LF at this beam. Beam 1 still chooses the epoch."""


@dataclass(frozen=True)
class ExpectedF1Settings(Schedule):
    epochs: int = 3
    learning_rate: float = 0.0002
    """It starts from a trained model, whose dev LF a higher rate lowers for several epochs."""
    decay: Probability = 0.7
    embedding_rate: float = 1.0
    beta: Probability = 0.09
    """Also the trained model's default."""
    candidates: Candidates = 4
    beam: Beam = 8
    whole: bool = True
    """Search and choose epochs as default decoding does, and not as `--plain` does."""
    scale: float = 1.0
    """Multiplies the scores of a k-best list before they are renormalised."""
    dropout: bool = True
    max_words: Positive = 48
    loss: str = "expected_f1"
    """Or `likelihood`, `margin`, or a function of your own as `module:function`."""
    options: dict[str, Any] = field(default_factory=dict, hash=False)
    """The keyword arguments of your own loss, such as `xf1.options.weight`."""
    force_gold: bool = False
    """Put the gold supertag among the candidates, as `likelihood` and `margin` always do."""
    pool: Pool = "beam"
    """Where a list comes from: the beam's own finished sequences, as in the paper; the packed
    forest of its states; or independent draws from the model."""
    pool_size: Beam = 16
    """The parses in a list from the forest or from samples."""
    lists: Literal["fresh", "fixed"] = "fresh"
    """`fixed` keeps the k-best lists of the greedy model, which is reranking."""
    fragment_weight: Probability = 1.0
    """Multiplies the reward of a parse that has several roots."""
    imitation_weight: float = 0.0
    """Of the local loss of a good parse from the list, which keeps such parses in the beam."""
    imitation_sharpness: float = 2.0
    """What each correct dependency adds to the log odds that a parse is the one imitated."""
    whole_weight: float = 0.0
    """Of a second loss, which keeps whole parses ahead of fragments and so in the beam."""
