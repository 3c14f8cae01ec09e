"""Training sentences as the arrays that the joint design learns from."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import numpy as np

from xccg.ccg.corpus import Example
from xccg.ccg.joint.design import JointDesign
from xccg.ccg.joint.loss import JointExample
from xccg.ccg.labels import Beliefs, Labelled
from xccg.ccg.stages import gold_sequences, gold_tags, pad_actions
from xccg.tagger.tagging import NO_TAG
from xccg.text.forms import respell_negations
from xccg.training.batching import Plan, Ragged


class TrainingData(NamedTuple):
    words: Ragged
    """Of a `JointExample` without its actions."""
    actions: Ragged

    @property
    def spelling(self) -> Ragged:
        return Ragged(self.words.values.words, self.words.lengths)

    def batch(self, plan: Plan) -> JointExample:
        return self.words.pad(plan)._replace(actions=pad_actions(self.actions, plan))

    def with_teacher(self, taught: "TrainingData") -> "TrainingData":
        """These, which are then sure of their own supertags, followed by a teacher's."""
        own = self.words.values
        kept = taught.words.values.beliefs.tags.shape[1]
        sure = np.outer(own.supertags != NO_TAG, np.arange(kept) == 0).astype(np.float16)
        beliefs = Beliefs(own.supertags[:, None].repeat(kept, axis=1).astype(np.int16), sure)
        ours = Ragged(own._replace(beliefs=beliefs), self.words.lengths), self.actions

        def joined(a: Ragged, b: Ragged) -> Ragged:
            values = jax.tree.map(lambda *both: np.concatenate(both), a.values, b.values)
            return Ragged(values, np.append(a.lengths, b.lengths))

        return TrainingData(*map(joined, ours, taught))


def from_trees(
    design: JointDesign, examples: Sequence[Example], oracles: dict[int, list[int]]
) -> TrainingData:
    """`oracles` has the gold actions of those examples that have a usable derivation."""
    actions = gold_sequences(oracles, len(examples))
    words = design.encode([example.words for example in examples])
    pos, supertags = (gold_tags(design, name, examples) for name in ("pos", "supertagger"))
    return TrainingData(Ragged(JointExample(words.values, pos, supertags), words.lengths), actions)


def from_labels(design: JointDesign, labelled: Labelled) -> TrainingData:
    """What the student lacks, it does not learn: a tag, or the actions of a whole sentence."""
    labels, teacher, student = labelled.labels, labelled.inventory, design.inventory
    known = (student.action(each.parent, each.children) for each in teacher.productions)
    ids = np.array([*(NO_TAG if i is None else i for i in known), student.finish], np.int32)
    tags = {tag: i for i, tag in enumerate(design.pos_tags)}
    pos = np.array([tags.get(tag, NO_TAG) for tag in labelled.pos_tags], np.int32)[labels.pos]
    actions, sentence = ids[labels.actions], np.repeat(np.arange(len(labels.steps)), labels.steps)
    usable = np.bincount(sentence, actions == NO_TAG, len(labels.steps)) == 0
    words = design.spell(respell_negations(labels.words.tolist()))
    believed = ids[labels.tags].astype(np.int16)
    beliefs = Beliefs(believed, labels.probability * (believed != NO_TAG))
    values = JointExample(words, pos, ids[labels.supertags], None, beliefs)
    return TrainingData(
        Ragged(values, labels.lengths), Ragged(actions[usable[sentence]], labels.steps * usable)
    )
