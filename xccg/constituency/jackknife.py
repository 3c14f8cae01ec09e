"""Training lists like those that the guided parser gives for new text.

A guide knows its own training trees too well. So each fold is parsed by a guide and a grammar that
have seen only the others. The reranker's leaves read the states of the final guide, so each fold's
states are turned into those by the linear map that fits best on the other folds.
"""

import dataclasses
import logging
import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from jaxtyping import Float

from xccg.constituency import cache
from xccg.constituency.config import Config
from xccg.constituency.model import Model
from xccg.constituency.passes import Sentences, encode, guide_logits, propose
from xccg.constituency.stages import gold_tree, guide_stage
from xccg.cvg.lists import Judge, KBestList
from xccg.workspace.driver import Session
from xccg.workspace.locks import lead

_FITTED_ON = 2000
_CHUNK = 256
_log = logging.getLogger(__name__)


def fold_files(config: Config) -> list[str]:
    return [f"fold-{number}.npz" for number in range(1, config.guide.folds + 1)]


def guided_lists(model: Model, lists: Sequence[KBestList]) -> list[KBestList]:
    """The same sentences, with this model's candidates and its guide's states."""
    judge, found = Judge(model.design.pcfg.labels), []
    for start in range(0, len(lists), _CHUNK):
        own = lists[start : start + _CHUNK]
        forests, read = propose(model, [each.words for each in own])
        for each, forest, states in zip(own, forests, read, strict=True):
            found.append(judge(each.words, forest, gold_tree(each))._replace(states=states))
    return found


def _states(model: Model, sentences: Sentences) -> Float[np.ndarray, "word dim"]:
    found = dict(guide_logits(model.design, model.params["guide"], encode(model.design, sentences)))
    return np.concatenate([found[index].states for index in range(len(sentences))])


def _in_terms_of(
    final: Model, own: Model, seen: Sentences, lists: list[KBestList]
) -> list[KBestList]:
    if not final.design.shapes.scorer.contextual:
        return lists
    sample = seen[:: len(seen) // _FITTED_ON + 1]
    turn = np.linalg.lstsq(_states(own, sample), _states(final, sample), rcond=1e-3)[0]
    return [each._replace(states=(each.states @ turn).astype(np.float16)) for each in lists]


def jackknife(
    session: Session, config: Config, final: Model, cached: cache.Cached, treebank: Path
) -> list[KBestList]:
    design, train = final.design, cached.train
    paths = [session.directory / name for name in fold_files(config)]
    for number, path in enumerate(paths):
        if path.exists():
            _log.info("%s: already finished", path.stem)
            continue
        start, end = (len(train) * edge // len(paths) for edge in (number, number + 1))
        others = train[:start] + train[end:]
        fresh = design.initialise("guide", session.key("guide"))
        task = guide_stage(design, fresh, others, cached.dev, config.guide.batch_words)
        guide = session.fit(dataclasses.replace(task, name=path.stem), schedule=config.guide)
        narrow = dataclasses.replace(config.pcfg, k=config.lists.k)
        rest = dataclasses.replace(
            design,
            counts=cache.counts_without(config, treebank, start, end),
            shapes=dataclasses.replace(design.shapes, pcfg=narrow),
        )
        own = Model(rest, {"guide": guide}, final.weighting)
        lists = guided_lists(own, train[start:end])
        lead(cache.write_lists, path, _in_terms_of(final, own, [e.words for e in others], lists))
        lead(shutil.rmtree, path.with_suffix(""), ignore_errors=True)
    return [each for path in paths for each in cache.read_lists(path)]
