"""The settings of a stage's optimiser. A model's config needs them, and parsing needs no Optax."""

from dataclasses import dataclass
from typing import Literal

from xccg.bounds import Positive, Probability, Share


@dataclass(frozen=True)
class Schedule:
    epochs: int = 10
    patience: int = 3
    """Stop after this many epochs without a better dev score. 0 never stops early."""
    batch_words: Positive = 512
    """Padded words in a batch. 1 is online learning: one sentence, with its loss not averaged."""
    optimiser: Literal["adam", "adagrad", "sgd"] = "adam"
    learning_rate: float = 0.002
    decay: Probability = 0.9
    """The learning rate falls smoothly by this factor in each epoch."""
    embedding_rate: float = 4.0
    """Embeddings, which see few updates each, learn this many times faster."""
    weight_decay: float = 0.0
    clip: float = 5.0
    """The largest norm of a gradient. 0 does not clip."""
    average: Share = 0.995
    """The decay of a moving average of the weights, which is what is scored. 0 is no average."""
    warmup: int = 0
    """The learning rate rises linearly over this many updates."""
    anneal: bool = False
    """The learning rate also falls linearly, to zero at the end of `epochs`."""
    pretrained_rate: float = 1.0
    """Multiplies the rate of weights under a key `pretrained`, in place of `embedding_rate`."""
