r"""Derivations as C&C and its heirs see them: with its rule names, and `X\X` for `X[conj]`."""

from collections.abc import Sequence

from xccg.formats.auto import read_category
from xccg.grammar.category import Category, Conjunct, Functor, is_modifier
from xccg.grammar.combinators import classify
from xccg.grammar.derivation import Derivation, Node
from xccg.grammar.steps import Step, for_each_step
from xccg.grammar.unification import with_variables


class Malformed(ValueError):
    """A tree that cannot be read. The reader adds the place."""


def spelt_out(category: Category) -> Category:
    if isinstance(category, Conjunct):
        return Functor(category.category, "\\", category.category)
    return category


def with_variable(category: Category) -> Category:
    """Spelt out, with `S[X]` for the S of a modifier or a raised category, as C&C's XML has it."""
    if isinstance(category, Conjunct):
        return spelt_out(Conjunct(with_variables(category.category)))
    return with_variables(category)


@for_each_step
def rule_name(step: Step) -> str:
    """C&C's name for a `step`'s rule where it has one, and otherwise that of `Rule`."""
    parent, children = spelt_out(step.category), [*map(spelt_out, step.children)]
    name = classify(parent, *children).name
    if name in ("ltc", "other") and isinstance(step.category, Conjunct):
        return "conj"  # Of unlike conjuncts.
    if name == "conj" and parent == children[-1]:
        return "funny"
    return "appo" if name == "coord" else name


def xml_rule_name(step: Step) -> str:
    """In C&C's XML the comma of `, and` coordinates too, and ccg2lambda's templates need that."""
    if isinstance(step.category, Conjunct) and step.children[0].text in (",", ";"):
        return "conj"
    return rule_name(step)


def read_node(rule: str, text: str, children: Sequence[Derivation]) -> Node:
    """The node that another tool's rule and category describe, with `[conj]` marked again."""
    if len(children) not in (1, 2):
        raise Malformed(f"{text[:80]} has {len(children)} children")
    node = Node(category := read_category(text), tuple(children))
    if (
        isinstance(category, Functor)
        and category.slash == "\\"
        and is_modifier(category)
        and "conj" in (rule, node.rule.name)
    ):
        return Node(Conjunct(category.result), node.children)
    return node
