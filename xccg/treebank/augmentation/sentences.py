"""Draws sentences of each kind in its share."""

import contextlib
from collections.abc import Callable, Iterator

from xccg.grammar.derivation import Derivation, Node, leaves, postorder
from xccg.treebank.augmentation import (
    arguments,
    clause_questions,
    coordination,
    copular_questions,
    news,
    relatives,
    telegraphic,
)
from xccg.treebank.augmentation.building import Unfit, require
from xccg.treebank.augmentation.stock import Stock
from xccg.treebank.conversion.rules import rule_name

Kind = Callable[[Stock], Derivation]
"""Draws from the stock and makes one sentence, or raises `Unfit`."""
PATIENCE = 3000
"""After this many draws without a new sentence, a kind is used up. A tiny stock gets fewer."""

QUESTIONS: dict[Kind, float] = {
    clause_questions.subject: 17,
    clause_questions.direct_object: 12,
    clause_questions.passive_object: 3,
    clause_questions.stranded: 7,
    clause_questions.pied_piped: 3,
    clause_questions.adverbial: 9,
    clause_questions.circumstance: 5,
    clause_questions.degree: 1,
    clause_questions.polar: 6,
    clause_questions.long_distance: 4,
    copular_questions.description: 14,
    copular_questions.definition: 5,
    copular_questions.name: 6,
    copular_questions.predicative: 2,
    copular_questions.attribute: 2,
    copular_questions.location: 2,
    copular_questions.request: 2,
}
"""Each kind with its weight among the others."""
CONSTRUCTIONS: dict[Kind, float] = {
    coordination.right_node_raising: 16,
    coordination.shared_object: 7,
    coordination.double_objects: 6,
    coordination.objects_and_obliques: 6,
    coordination.objects_and_adjuncts: 6,
    relatives.object_relative: 12,
    relatives.bare_relative: 9,
    relatives.free_relative: 7,
    relatives.embedded_object: 6,
    relatives.embedded_subject: 4,
    relatives.across_the_board: 5,
    relatives.pied_piping: 4,
    relatives.indirect_question: 5,
    relatives.tough_movement: 4,
    relatives.topicalisation: 3,
    arguments.cleft: 7,
    arguments.wh_cleft: 2,
    arguments.clausal_subject: 6,
    arguments.gerund_subject: 8,
    arguments.gerund_question: 4,
    arguments.ditransitive: 7,
    news.amount_of_change: 14,
    news.amount_range: 3,
    news.dated: 4,
    news.company: 3,
    news.interrupted: 3,
}


def careless_question(stock: Stock) -> Derivation:
    """A made question, in lower case or without its question mark."""
    return telegraphic.careless(stock, require(next(questions(stock, 1), None)))


RESTYLED: dict[Kind, float] = {
    telegraphic.command: 22,
    telegraphic.conditional_command: 10,
    telegraphic.headline: 16,
    telegraphic.headline_with_relative: 6,
    telegraphic.title: 8,
    telegraphic.articleless: 10,
    telegraphic.careless: 18,
    careless_question: 10,
}
VARIATIONS: dict[Kind, float] = {arguments.verbal_subject: 1, telegraphic.terse: 2}


def _follows_rules(sentence: Derivation) -> bool:
    """A treebank from elsewhere may have rules that the converter lacks."""
    nodes = (node for node in postorder(sentence) if isinstance(node, Node))
    return all(rule_name(node.category, *node.child_categories) for node in nodes)


def attempt(stock: Stock, kind: Kind, times: int) -> Iterator[Derivation]:
    """The sentences that come of trying a `kind` so many `times`."""
    for _ in range(times):
        with contextlib.suppress(Unfit):
            yield kind(stock)


def draw(
    stock: Stock, kinds: dict[Kind, float], count: int, lengths: range
) -> Iterator[Derivation]:
    """Up to `count` different sentences of the `kinds`, with a number of tokens in `lengths`."""
    shares = dict(kinds) if stock.clauses and stock.phrases else {}
    patience = min(PATIENCE, 25 * len(stock.clauses))
    seen: set[str] = set()
    while shares and len(seen) < count:
        kind = stock.rng.choices(list(shares), list(shares.values()))[0]
        for sentence in attempt(stock, kind, patience):
            words = [leaf.word.lower() for leaf in leaves(sentence)]
            text = " ".join(words)
            if len(words) in lengths and text not in seen and _follows_rules(sentence):
                seen.add(text)
                yield sentence
                break
        else:
            del shares[kind]


def questions(stock: Stock, count: int) -> Iterator[Derivation]:
    """Builds questions about the clauses and noun phrases of a treebank.

    Args:
        stock: The treebank's clauses and phrases.
        count: How many questions to build. A small stock may give fewer.

    Yields:
        The derivation of each question.

    Examples:
        >>> show(next(questions(stock, 1)))
        Who was the letter written by ?
    """
    return map(stock.sentence, draw(stock, QUESTIONS, count, range(3, 15)))


def constructions(stock: Stock, count: int) -> Iterator[Derivation]:
    """Builds sentences with rare constructions, such as extraction, clefts and argument clusters.

    Args:
        stock: The treebank's clauses and phrases.
        count: How many sentences to build. A small stock may give fewer.

    Yields:
        The derivation of each sentence.

    Examples:
        >>> show(next(constructions(stock, 1)))
        Eating the cake helped the farmer .
    """
    return map(stock.sentence, draw(stock, CONSTRUCTIONS, count, range(3, 21)))


def restyled(stock: Stock, count: int) -> Iterator[Derivation]:
    """Builds commands, headlines, and sentences that lack their articles, capitals or final mark.

    Args:
        stock: The treebank's clauses and phrases.
        count: How many sentences to build. A small stock may give fewer.

    Yields:
        The derivation of each sentence.

    Examples:
        >>> show(next(restyled(stock, 1)))
        Young cook helps farmer who likes dog
    """
    return draw(stock, RESTYLED, count, range(2, 26))


def variations(stock: Stock, count: int) -> Iterator[Derivation]:
    """Builds very short sentences, and sentences in which two verbs stand side by side.

    About a third are of the second kind, such as *The book that Kim wrote vanished*.

    Args:
        stock: The treebank's clauses and phrases.
        count: How many sentences to build in all. A small stock may give fewer.

    Yields:
        The derivation of each sentence.

    Examples:
        >>> show(next(variations(stock, 1)))
        The cake that John made ate rice with a spoon .
    """
    return draw(stock, VARIATIONS, count, range(2, 17))
