"""Every setting of the CVG, with tuned defaults. `configs/cvg/paper.toml` has the paper's."""

from dataclasses import dataclass
from typing import Annotated, Literal

from xccg.bounds import Bounds, Positive
from xccg.cvg.binarisation import Annotation
from xccg.cvg.pcfg import MAX_WORDS
from xccg.pipeline.config import WordSettings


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
class Config:
    system: Literal["cvg"] = "cvg"
    words: WordSettings = WordSettings(min_count=3, min_documents=3)
    pcfg: PcfgSettings = PcfgSettings()
    lists: ListSettings = ListSettings()
