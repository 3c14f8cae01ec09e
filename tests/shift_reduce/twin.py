"""The parser as the paper states it: a list for a stack, and one long input vector."""

from typing import NamedTuple

import jax
import numpy as np

from xccg.shift_reduce.inventory import MAX_UNARY_RUN, unary_budget
from xccg.text.vocabulary import UNKNOWN


class Item(NamedTuple):
    category: object = None
    head: int | None = None
    children: tuple = ()


class Twin:
    def __init__(self, design, params, tokens):
        self.inventory, self.tokens = design.inventory, tokens
        self.p = p = jax.tree.map(lambda x: np.asarray(x, np.float64), params["params"])
        self.size = len(p["W"])
        productions = self.inventory.productions
        categories = dict.fromkeys(c for r in productions for c in (r.parent, *r.children))
        self.rows = {
            c: i if i < len(p["category_embedding"]) else 1 for i, c in enumerate(categories, 2)
        }
        self.units = list(dict.fromkeys(r.unit for r in productions if r.children))
        by_role = (np.split(p[name]["kernel"], 8, axis=1) for name in ("U_heads", "U_categories"))
        self.u = np.concatenate([p["U_queue"]["kernel"], *(u for us in by_role for u in us)])

    def word_and_pos(self, i):
        offsets, tags = self.p["word"]["embedding"], self.p["pos"]["embedding"]
        if i is None or not 0 <= i < len(self.tokens.pos):
            return [offsets[0], tags[0]]
        word = self.tokens.words.word[i]
        return [
            self.tokens.words.vector[i] + (word != UNKNOWN) * offsets[word],
            tags[self.tokens.pos[i]],
        ]

    def input_layer(self, stack, queue):
        s0, s1, s2, s3 = [*stack[::-1], *[Item()] * 4][:4]
        items = [
            s0,
            s1,
            s2,
            s3,
            *(*s0.children, Item(), Item())[:2],
            *(*s1.children, Item(), Item())[:2],
        ]
        positions = [*range(queue - 4, queue + 4), *(item.head for item in items)]
        features = [embedding for i in positions for embedding in self.word_and_pos(i)]
        features += [
            self.p["category_embedding"][self.rows.get(item.category, 0)] for item in items
        ]
        assert len(features) == 40
        return np.concatenate(features)

    def feasible(self, stack, queue, history):
        productions, length = self.inventory.productions, len(self.tokens.pos)
        unary = [len(productions[action].children) == 1 for action in history]
        tired = sum(unary[-MAX_UNARY_RUN:]) == MAX_UNARY_RUN or sum(unary) >= unary_budget(length)
        top = tuple(item.category for item in stack[-2:])
        keys = {top} if len(top) == 2 else set()
        if stack and not tired:
            keys.add(top[-1:])
        rules = [action for action, rule in enumerate(productions) if rule.children in keys]
        if queue == length:
            return [*rules, self.inventory.finish]
        return [*rules, *(int(shift) for shift in self.tokens.candidates[queue] if shift >= 0)]

    def logit(self, hidden, action):
        if action < len(self.inventory.supertags):
            return hidden @ self.p["V_shift"][action] + self.p["bias_shift"][action]
        finish = action == self.inventory.finish
        unit = -1 if finish else self.units.index(self.inventory.productions[action].unit)
        return hidden @ self.p["V"][:, unit] + self.p["bias"][unit]

    def enumerate(self, only=None, stack=(), queue=0, history=(), hidden=None, score=0.0):
        """Yields every action sequence with its log probability, or `only` the one given."""
        hidden = np.zeros(self.size) if hidden is None else hidden
        inputs = self.input_layer(stack, queue) @ self.u + self.p["U_queue"]["bias"]
        hidden = 1 / (1 + np.exp(-(inputs + hidden @ self.p["W"])))
        actions = self.feasible(stack, queue, history)
        logits = np.array([self.logit(hidden, action) for action in actions])
        for action, logit in zip(actions, logits - np.log(np.exp(logits).sum()), strict=True):
            if only is not None and action != only[len(history)]:
                continue
            if action == self.inventory.finish:
                yield (*history, action), score + logit
                continue
            rule = self.inventory.productions[action]
            rest = len(stack) - len(rule.children)
            item = Item(
                rule.parent, stack[rest + rule.head].head if rule.children else queue, stack[rest:]
            )
            state = (*stack[:rest], item), queue + (not rule.children), (*history, action)
            yield from self.enumerate(only, *state, hidden, score + logit)

    def score(self, actions):
        [(_, score)] = self.enumerate(only=actions)
        return score
