"""Every setting of the CVG, with defaults for users. `configs/cvg/paper.toml` has the paper's."""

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
    k: Positive = 200
    """How many trees the base parser proposes."""
    beam: float = 8.0
    """A span keeps the symbols within this much log probability of its likeliest. 0 keeps all."""


@dataclass(frozen=True)
class ListSettings:
    k: Positive = 100
    """Candidates for each training sentence."""
    folds: int = 10
    """Of the jackknife. With 0 or 1, the grammar parses its own training trees."""
    max_words: Annotated[int, Bounds(1, MAX_WORDS)] = 48
    """Longer sentences count towards the grammar, but do not train or choose the networks."""
    cache: str = ""
    """A folder where experiments share lists. By default, the work directory has one."""


@dataclass(frozen=True)
class RerankerSchedule(Schedule):
    pcfg_weight: float = 0.3
    """Multiplies the base parser's score during training."""
    l2: float = 0.0
    """The λ of λ/2 ‖θ‖²."""


@dataclass(frozen=True)
class MarginSettings(RerankerSchedule):
    epochs: int = 4
    learning_rate: float = 0.003
    decay: Probability = 0.7
    kappa: float = 0.5
    """The margin for each wrong bracket."""
    target: Literal["gold", "oracle"] = "oracle"
    """The tree that must win: the gold one, added to the list, or the list's own best."""
    soft: bool = False
    """Log-sum-exp in place of each maximum, so that every rival counts (Gimpel and Smith 2010)."""


@dataclass(frozen=True)
class ExpectedF1Settings(RerankerSchedule):
    epochs: int = 2
    learning_rate: float = 0.001
    decay: Probability = 0.7
    scale: float = 1.0
    """Multiplies the scores of a list before they are renormalised."""


@dataclass(frozen=True)
class GuideSettings(GuideShape, Schedule):
    epochs: int = 0
    """With 0 the base parser is the plain PCFG, as in the paper."""
    learning_rate: float = 0.005
    decay: Probability = 0.6
    embedding_rate: float = 5.0
    folds: int = 0
    """With 2 or more, the guide comes first, and the reranker learns from its jackknifed lists."""
    encoder: str = ""
    """A CCG model with a light encoder, such as `ccg`, whose states the guide also reads."""
    extra: str = ""
    """A file of more trees, such as a teacher's. They teach the final guide, and nothing else."""
    extra_ratio: float = 2.0
    """An epoch draws so many of them for each tree of the treebank."""
    weight: float = 2.0
    """Multiplies the guide's log odds, which are added to the PCFG's log probabilities."""
    threshold: Probability = 0.001
    """The chart skips a span if the guide gives no label there these odds."""


@dataclass(frozen=True)
class Config(RunSettings):
    system: Literal["cvg"] = "cvg"
    choose_weight: bool = True
    """Choose the weight of the base parser's score on dev, or else keep that of training."""
    words: WordSettings = WordSettings(min_count=3, min_documents=3)
    pcfg: PcfgSettings = PcfgSettings()
    lists: ListSettings = ListSettings()
    scorer: ScorerShape = ScorerShape()
    margin: MarginSettings = MarginSettings()
    xf1: ExpectedF1Settings = ExpectedF1Settings()
    guide: GuideSettings = GuideSettings()
