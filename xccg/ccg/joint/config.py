"""Every setting of the joint system. `configs/joint/` has the bundled model's."""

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
    epochs: int = 12
    """With `init`, 0 leaves the stage out, and then gold dependencies are enough to train on."""
    patience: int = 0
    batch_words: Positive = 1024
    learning_rate: float = 0.005
    decay: Probability = 1.0
    warmup: int = 50
    anneal: bool = True
    embedding_rate: float = 2.0
    weight_decay: float = 0.02
    candidates: Candidates = 4
    """The supertags of each word that the parser chooses among."""
    pos_weight: float = 0.3
    variations: int = 0
    """Sentences to make up from the subjects and predicates of the training trees."""
    questions: int = 0
    """Questions to make from the training trees, in each epoch."""
    constructions: int = 0
    """Likewise, sentences with extraction or with coordination of what are not constituents."""
    restyled: int = 0
    """Likewise, commands, headlines, and sentences in lower case or without their final mark."""
    joined_hyphens: Probability = 0.0
    """How often a sentence has its hyphenated words as one token each, and not in parts."""
    extra: str = ""
    """A second treebank. Unlike `silver`, it adds to the vocabulary and the grammar."""
    extra_share: Probability = 1.0
    """Each epoch draws this share of it."""
    silver: str = ""
    """A teacher's folder of labels, or its AUTO file. It adds no category or rule."""
    silver_words: int = 0
    """A new model also learns so many of the labels' commonest words."""
    silver_share: Probability = 1.0
    """Each epoch draws this share of the labelled sentences."""
    silver_unseen: Probability = 0.0
    """The share of them that is kept back for `xf1`."""
    max_words: Positive = 64
    """A pretrained encoder counts word pieces."""

    @property
    def has_labels(self) -> bool:
        return bool(self.silver) and Path(self.silver, RECORD).exists()


@dataclass(frozen=True)
class GlobalSettings(ExpectedF1Settings):
    epochs: int = 2
    learning_rate: float = 0.0006
    embedding_rate: float = 2.0
    beta: Probability = 0.0
    pool: Pool = "forest"
    pool_size: Beam = 10
    imitation_weight: float = 0.3
    whole_weight: float = 0.01
    encoder: bool = False
    """The gradient also reaches the taggers and the encoder. `loss` may then be `local`."""
    local_weight: float = 0.1
    """Of the local loss, which then keeps the taggers' probabilities true."""
    seen_share: Probability = 1.0
    """Each epoch then draws this share of the trees that `greedy` draws."""


@dataclass(frozen=True)
class JointCompute(Compute):
    dtype: Dtype = "float32"
    """Of the encoder's products. `bfloat16` is faster on a device that has units for it."""
    remat: bool = False
    """The gradient computes the encoder's layers again, which saves memory."""


@dataclass(frozen=True)
class JointConfig(RunSettings):
    system: Literal["joint"] = "joint"
    init: str = ""
    """A joint model to go on training. Its shapes, vectors and conventions are kept."""
    base: str = ""
    """A folder with the frozen encoder of that model, in place of the Hub."""
    init_dropout: Share = 0.0
    """Unless 0, replaces the dropout of that model's encoder."""
    conventions: Literal["detect", "shape", "ccgbank"] = "detect"
    pretrained: str = ""
    """A BERT or RoBERTa, by its name on the Hugging Face Hub or its folder, as the encoder."""
    revision: str = ""
    """Its commit, branch or tag on the Hub."""
    compute: JointCompute = JointCompute()
    adapters: AdapterShape = AdapterShape()
    words: WordSettings = WordSettings(vectors="english-128")
    grammar: GrammarSettings = GrammarSettings(max_results=6)
    encoder: EncoderShape = EncoderShape()
    parser: ContextualShape = ContextualShape()
    greedy: JointSettings = JointSettings()
    xf1: GlobalSettings = GlobalSettings()
    decoding: Decoding = Decoding(beta=0.001, candidates=4)
    """What the trained models do by default."""
