"""The config keys of the joint design, with their defaults.

`configs/joint/` has the values with which the bundled models were trained.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from xccg.bounds import Beam, Positive, Probability, Share
from xccg.ccg.config import Candidates, Decoding, ExpectedF1Settings, Pool
from xccg.ccg.labels import RECORD
from xccg.layers.products import Dtype
from xccg.pretrained.adapters import AdapterShape
from xccg.shift_reduce.contextual import ContextualShape
from xccg.shift_reduce.inventory import GrammarSettings
from xccg.tagger.shared import EncoderShape
from xccg.text.words import WordSettings
from xccg.training.schedule import Schedule
from xccg.workspace.settings import Compute, RunSettings


@dataclass(frozen=True)
class JointSettings(Schedule):
    """The keys under `greedy`: the stage that trains every network by the cross-entropy loss."""

    epochs: int = 12
    """With `init`, 0 skips this stage. Training then needs only gold dependencies, and no trees."""
    patience: int = 0
    batch_words: Positive = 1024
    learning_rate: float = 0.005
    decay: Probability = 1.0
    warmup: int = 50
    anneal: bool = True
    embedding_rate: float = 2.0
    weight_decay: float = 0.02
    candidates: Candidates = 4
    """The number of supertags that the parser chooses among for each word."""
    pos_weight: float = 0.3
    """The weight of the part-of-speech loss. The supertag and action losses have weight 1."""
    variations: int = 0
    """The number of synthetic sentences that recombine the subjects and predicates of the training
    trees. Every epoch uses the same ones."""
    questions: int = 0
    """The number of synthetic questions in each epoch. They are built from the training trees."""
    constructions: int = 0
    """The number of synthetic sentences in each epoch that have rare constructions, such as
    extraction or the coordination of non-constituents."""
    restyled: int = 0
    """The number of synthetic commands, headlines, and sentences in lower case or without their
    final mark, in each epoch."""
    joined_hyphens: Probability = 0.0
    """The probability that a training sentence has each hyphenated word joined into one token."""
    extra: str = ""
    """The path of a second treebank. Unlike `silver`, it adds to the vocabulary and the grammar."""
    extra_share: Probability = 1.0
    """The share of the second treebank that each epoch draws."""
    silver: str = ""
    """Sentences that a teacher model has parsed: a folder of labels from `launch/distil.py`, or an
    AUTO file. They add no category or rule to the grammar."""
    silver_words: int = 0
    """A new model's vocabulary also gets this many of the commonest words of `silver`."""
    silver_share: Probability = 1.0
    """The share of the teacher's labelled sentences that each epoch draws."""
    silver_unseen: Probability = 0.0
    """The share of the teacher's labelled sentences that this stage holds back for `xf1`."""
    silver_restyled: int = 0
    """The number of the teacher's short sentences that are also learnt in another style, such as
    lower case. Their words keep the labels that the teacher gave to the unaltered text."""
    silver_stock: int = 0
    """The number of the teacher's short sentences from which `restyled` and `variations` are also
    built. They have many more words than a treebank has."""
    max_words: Positive = 64
    """Longer sentences are left out of training. A pretrained encoder counts word pieces."""

    @property
    def has_labels(self) -> bool:
        return bool(self.silver) and Path(self.silver, RECORD).exists()


@dataclass(frozen=True)
class GlobalSettings(ExpectedF1Settings):
    """The keys under `xf1` in the joint design."""

    epochs: int = 2
    learning_rate: float = 0.0006
    embedding_rate: float = 2.0
    beta: Probability = 0.0
    pool: Pool = "forest"
    pool_size: Beam = 10
    imitation_weight: float = 0.3
    whole_weight: float = 0.01
    encoder: bool = False
    """Whether this stage also trains the encoder and the taggers. If so, `loss` may also be
    `local`, which trains by the cross-entropy loss alone, as a control."""
    local_weight: float = 0.1
    """With `encoder`, the weight of the cross-entropy loss, which is added to the expected-F1 loss.
    It keeps the taggers' probabilities calibrated."""
    seen_share: Probability = 1.0
    """With `encoder`, the share of the `greedy` stage's training trees that each epoch draws."""


@dataclass(frozen=True)
class JointCompute(Compute):
    """The keys under `compute` in the joint design."""

    dtype: Dtype = "float32"
    """The precision of the encoder's matrix products. `bfloat16` is faster on hardware that
    supports it."""
    remat: bool = False
    """Whether to compute the encoder's layers again in the backward pass, which saves memory."""


@dataclass(frozen=True)
class JointConfig(RunSettings):
    """The top level of a config for the joint design. Each field is a key or a table of keys."""

    system: Literal["joint"] = "joint"
    init: str = ""
    """A trained joint model to start from. Its sizes, word vectors and conventions are kept."""
    base: str = ""
    """A folder with the pretrained encoder that the `init` model needs. Without it, the encoder is
    downloaded from the Hugging Face Hub."""
    init_dropout: Share = 0.0
    """If this is not 0, it replaces the dropout rate in the encoder of the `init` model."""
    conventions: Literal["detect", "shape", "ccgbank"] = "detect"
    """The rules that turn a derivation into dependencies. `detect` chooses by the treebank."""
    pretrained: str = ""
    """A BERT or RoBERTa model to use as the encoder: a name on the Hugging Face Hub, or a
    folder."""
    revision: str = ""
    """The commit, branch or tag of the `pretrained` model on the Hub."""
    compute: JointCompute = JointCompute()
    adapters: AdapterShape = AdapterShape()
    words: WordSettings = WordSettings(vectors="english-128")
    grammar: GrammarSettings = GrammarSettings(max_results=6)
    encoder: EncoderShape = EncoderShape()
    parser: ContextualShape = ContextualShape()
    greedy: JointSettings = JointSettings()
    xf1: GlobalSettings = GlobalSettings()
    decoding: Decoding = Decoding(beta=0.001, candidates=4)
    """The settings with which the trained model parses by default."""
