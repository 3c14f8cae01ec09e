"""The settings of a stage's optimiser. A model's config needs them, and parsing needs no Optax."""

from dataclasses import dataclass
from typing import Literal

from xccg.bounds import Positive, Probability, Share


@dataclass(frozen=True)
class Schedule:
    """How long a stage trains, and the settings of its optimiser.

    These are also the config keys of each stage, such as `greedy.epochs`. A stage may have other
    defaults than those here.

    Examples:
        >>> schedule = Schedule(epochs=1, optimiser="sgd", learning_rate=0.5, clip=0)
    """

    epochs: int = 10
    """The largest number of passes over the training data."""
    patience: int = 3
    """Training stops after this many epochs without a better dev score. With 0, it runs them
    all."""
    batch_words: Positive = 512
    """The number of words in a batch, with padding. A value of 1 means online learning, in which a
    batch is one sentence and its loss is summed instead of averaged."""
    threads: Positive = 1
    """On a CPU, each batch is divided among this many threads, which is faster for large batches.
    Each thread draws its own dropout masks, so the result depends on this number, as on a seed."""
    optimiser: Literal["adam", "adagrad", "sgd", "muon"] = "adam"
    """The algorithm that turns gradients into updates. `muon` (Jordan et al. 2024) makes each
    matrix's update orthogonal, and leaves embeddings and biases to Adam."""
    learning_rate: float = 0.002
    """The learning rate at the start of training."""
    decay: Probability = 0.9
    """The learning rate falls smoothly, so that each epoch multiplies it by this factor."""
    embedding_rate: float = 4.0
    """Multiplies the learning rate of embeddings, since each of them gets few updates."""
    weight_decay: float = 0.0
    """Each update also shrinks the weights by this share times the learning rate, as in AdamW."""
    clip: float = 5.0
    """A gradient with a larger norm is scaled down to this norm. With 0, none is clipped."""
    average: Share = 0.995
    """The decay of a moving average of the weights. The averaged weights are the ones that are
    scored on dev and saved in the model. With 0, the weights are not averaged."""
    warmup: int = 0
    """The learning rate rises linearly over this many updates at the start."""
    anneal: bool = False
    """Whether the learning rate also falls linearly, to reach zero at the end of the last epoch."""
    pretrained_rate: float = 1.0
    """Multiplies the learning rate of a pretrained encoder, whose weights are under the key
    `pretrained`. `embedding_rate` does not apply to those weights."""
