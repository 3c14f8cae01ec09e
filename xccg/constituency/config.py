"""The config keys of the CVG, with their defaults.

The defaults are chosen for users. `configs/cvg/paper.toml` has the paper's values.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from xccg.bounds import Bounds, Positive, Probability
from xccg.cvg.binarisation import Annotation
from xccg.cvg.guide import GuideShape
from xccg.cvg.pcfg import MAX_WORDS
from xccg.cvg.scorer import ScorerShape
from xccg.text.words import WordSettings
from xccg.training.schedule import Schedule
from xccg.workspace.settings import RunSettings


@dataclass(frozen=True)
class PcfgSettings(Annotation):
    """The keys under `pcfg`: the base parser, which proposes trees for the network to rerank."""

    k: Positive = 200
    """The number of trees that the base parser proposes for each sentence."""
    beam: float = 8.0
    """In each span, the chart keeps the symbols whose log probability is within this distance of
    the best symbol's. With 0, it keeps them all."""


@dataclass(frozen=True)
class ListSettings:
    """The keys under `lists`: the k-best lists on which the reranker is trained."""

    k: Positive = 100
    """The number of trees in the k-best list of each training sentence."""
    folds: int = 10
    """The number of folds for jackknifing, in which each training sentence is parsed by a grammar
    that did not see it. With 0 or 1, the final grammar parses the data that it was read from."""
    max_words: Annotated[int, Bounds(1, MAX_WORDS)] = 48
    """Longer sentences still count towards the grammar, but are not used to train the networks or
    to choose their best epochs."""
    cache: str = ""
    """A folder in which several runs share their lists. By default, each work directory has one."""


@dataclass(frozen=True)
class RerankerSchedule(Schedule):
    """The keys that the stages `margin` and `xf1` share."""

    pcfg_weight: float = 0.3
    """The weight of the base parser's score, which is added to the network's during training."""
    l2: float = 0.0
    """The strength λ of the penalty λ/2 ‖θ‖² on the weights θ."""


@dataclass(frozen=True)
class MarginSettings(RerankerSchedule):
    """The keys under `margin`: the stage that trains the reranker by the max-margin loss."""

    epochs: int = 4
    learning_rate: float = 0.003
    decay: Probability = 0.7
    kappa: float = 0.5
    """The margin by which the target tree must beat a rival, for each wrong bracket of the
    rival."""
    target: Literal["gold", "oracle"] = "oracle"
    """The tree that must win. `gold` adds the gold tree to the k-best list. `oracle` takes the most
    accurate tree that is already in the list."""
    soft: bool = False
    """Whether to replace each maximum by log-sum-exp, so that every rival counts (Gimpel and Smith
    2010)."""


@dataclass(frozen=True)
class ExpectedF1Settings(RerankerSchedule):
    """The keys under `xf1`: the stage that trains the reranker for expected F1."""

    epochs: int = 2
    learning_rate: float = 0.001
    decay: Probability = 0.7
    scale: float = 1.0
    """Multiplies the scores of a k-best list before a softmax turns them into probabilities."""


@dataclass(frozen=True)
class GuideSettings(GuideShape, Schedule):
    """The keys under `guide`: a network that scores labelled spans to steer the base parser."""

    epochs: int = 0
    """With 0 there is no guide, and the base parser is the PCFG alone, as in the paper."""
    learning_rate: float = 0.005
    decay: Probability = 0.6
    embedding_rate: float = 5.0
    folds: int = 0
    """With 2 or more, the guide is trained before the reranker. The reranker then learns from
    guided k-best lists, which are jackknifed over this many folds."""
    encoder: str = ""
    """A CCG model, such as `ccg` or `large`, whose encoder's states the guide also reads."""
    extra: str = ""
    """A file of more trees, such as a teacher model's parses. Only the final guide learns from
    them."""
    extra_ratio: float = 2.0
    """The number of `extra` trees that an epoch draws for each tree of the treebank."""
    unmarked: bool = False
    """Whether the guided PCFG also counts each question of the treebank without its question mark.
    Otherwise it may lack the rules for such a question, however sure the guide is."""
    weight: float = 2.0
    """Multiplies the guide's log odds, which are added to the PCFG's log probabilities."""
    threshold: Probability = 0.001
    """The chart skips a span if the guide's odds for every label of the span are below this."""
    gap: float = 0.0
    """Parsing ends a k-best list at the first tree whose weighted base score trails the best by
    more than this, which saves time. With 0, the network reranks all `pcfg.k` trees."""


@dataclass(frozen=True)
class Config(RunSettings):
    """The top level of a config for the CVG. Each field is a key or a table of keys."""

    system: Literal["cvg"] = "cvg"
    choose_weight: bool = True
    """Whether to choose the weight of the base parser's score on dev. If false, the model keeps the
    `pcfg_weight` with which it was trained."""
    words: WordSettings = WordSettings(min_count=3, min_documents=3)
    pcfg: PcfgSettings = PcfgSettings()
    lists: ListSettings = ListSettings()
    scorer: ScorerShape = ScorerShape()
    margin: MarginSettings = MarginSettings()
    xf1: ExpectedF1Settings = ExpectedF1Settings()
    guide: GuideSettings = GuideSettings()
