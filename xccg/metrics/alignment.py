"""Reads gold and predicted files of any format, and pairs their sentences."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from xccg.errors import InputError
from xccg.formats.auto import is_auto, read_auto
from xccg.formats.deps import is_deps, read_deps, read_supertags
from xccg.formats.escaping import token_field, unescaper
from xccg.formats.listing import Listing
from xccg.formats.parg import is_parg, read_parg
from xccg.formats.textfile import STDIN, peek, place
from xccg.grammar.coindexation import Dependency
from xccg.grammar.derivation import Derivation, Sentence, leaves
from xccg.metrics.quotes import Unshared, unshared_quotes, words_without
from xccg.treebank.ccgbank import read_treebank

_FAILURES = ({0: "fail"}, {0: "FAILED"})
"""The one-word trees that EasyCCG and depccg print in place of a parse."""
_unescape = unescaper("-[LR][RCSA]B-")


class Item(NamedTuple):
    """A sentence of a gold or a predicted file."""

    listing: Listing
    derivation: Derivation | None = None
    listed: bool = True
    """Whether the file gave its dependencies. If not, they follow from the derivation."""
    unshared: Unshared = Unshared()
    """In a predicted item, the quotation marks to leave out of its scores."""


def item_for(sentence: Sentence, source: str, dependencies: list[Dependency] | None = None) -> Item:
    tokens = leaves(sentence.derivation)
    words, categories = dict(enumerate(t.word for t in tokens)), [t.category for t in tokens]
    where = f"{source}: sentence {sentence.id}"
    listing = Listing(sentence.id, where, dependencies or [], words, len(tokens), categories)
    return Item(listing, sentence.derivation, listed=dependencies is not None)


def read_items(path: str | Path, split: str = "dev") -> list[Item]:
    """Reads an AUTO, PARG or C&C dependency file, or a split of a treebank's folder.

    Of an n-best list, which repeats an id and its words, only the first is kept.
    """
    if path != STDIN and Path(path).is_dir():
        return [item_for(s, place(path), listed) for s, listed in read_treebank(path, split)]
    file = peek(path)
    if is_auto(file.first):
        items = (item_for(sentence, place(path)) for sentence in read_auto(file))
        lists = itertools.groupby(items, lambda item: (item.listing.id, item.listing.words))
        return [next(parses) for _, parses in lists]
    if is_parg(file.first):
        return [Item(listing) for listing in read_parg(file, check=True)]
    if is_deps(file.first) or not file.first:
        return [Item(listing) for listing in read_deps(file)]
    cause = f"is not an AUTO, PARG or C&C dependency file: it starts {file.first[:40]!r}"
    raise InputError(place(path), cause)


def read_gold(
    path: str | Path, split: str = "dev", supertags: str | Path | None = None
) -> list[Item]:
    """Reads the gold sentences to score against.

    Args:
        path: An AUTO, PARG or C&C dependency file, or the folder of a treebank.
        split: Which split to read if `path` is a folder: `train`, `dev` or `test`.
        supertags: A file of `word|POS|category` lines, which supplies the words and categories that
            a dependency file lacks.

    Returns:
        An item for each sentence, to pass to `read_predicted` and `evaluate`.

    Raises:
        XccgError: A file is malformed, or has no sentences.

    Examples:
        >>> gold = read_gold("data/sample/dev.auto")
        >>> len(gold)
        30
    """
    gold = read_items(path, split)
    if supertags is not None:
        tagged = [Item(listing) for listing in read_supertags(supertags)]
        gold = _without_trailing_blanks(gold, len(tagged))
        pairs = zip(gold, _by_order(gold, tagged, supertags), strict=True)
        gold = [_with_tokens(item, tokens.listing) for item, tokens in pairs]
    if all(_is_blank(item) for item in gold):
        raise InputError(place(path), "holds no sentences")
    return gold


def _with_tokens(item: Item, tokens: Listing) -> Item:
    _check(item.listing, tokens)
    own = item.listing
    return item._replace(listing=tokens._replace(id=own.id, dependencies=own.dependencies))


def read_predicted(path: str | Path, gold: Sequence[Item], split: str = "dev") -> list[Item | None]:
    """Reads a parser's output, and pairs its sentences with the gold sentences.

    It tries three ways of pairing them, and uses the first in which all the words agree. The first
    way matches each predicted id with the same gold id. The second takes the predicted ids to count
    the gold sentences from 1. The third pairs the sentences in the order of the files.

    Args:
        path: An AUTO, PARG or C&C dependency file, or the folder of a treebank. Only the first
            parse of an n-best list is read.
        gold: The gold sentences, from `read_gold`.
        split: Which split to read if `path` is a folder.

    Returns:
        The prediction for each gold sentence, or `None` if that sentence was not parsed.

    Raises:
        XccgError: The file is malformed, or its sentences are not the gold sentences.

    Examples:
        Here the gold file stands in for the output of a perfect parser:

        >>> predicted = read_predicted("data/sample/dev.auto", gold)
    """
    predicted = read_items(path, split)
    faults = []
    try:
        for pairing in _pairings(gold, predicted, path):
            try:
                return [_checked(*pair) for pair in zip(gold, pairing, strict=True)]
            except InputError as fault:
                faults.append(fault)
    except InputError as fault:
        faults.append(fault)
    raise faults[0]


def _pairings(
    gold: Sequence[Item], predicted: list[Item], path: str | Path
) -> Iterator[Sequence[Item | None]]:
    by_id = {item.listing.id: item for item in predicted}
    if predicted and None not in by_id and len(by_id) == len(predicted):
        gold_ids = [item.listing.id for item in gold]
        for ids in (gold_ids, [str(i + 1) for i in range(len(gold))]):
            if len(set(ids)) == len(ids) and by_id.keys() <= set(ids):
                yield [by_id.get(name) for name in ids]
        strays = by_id.keys() - set(gold_ids)
        if len(predicted) != len(gold) and 0 < len(strays) < len(by_id):
            stray = next(item.listing for item in predicted if item.listing.id in strays)
            raise InputError(stray.place, "the gold data has no sentence with this id")
    yield _by_order(gold, predicted, path)


def _by_order(gold: Sequence[Item], others: list[Item], path: str | Path) -> list[Item]:
    others = _without_trailing_blanks(others, len(gold))
    if len(others) > len(gold):  # The parser's input may have had blank lines or comments.
        filled = [item for item in others if not _is_blank(item)]
        others = filled if len(filled) == len(gold) else others
    if len(others) < len(gold) and all(map(_is_blank, gold[len(others) :])):
        others += gold[len(others) :]
    if len(others) != len(gold):
        cause = (
            f"has {len(others)} sentences, but the gold data has {len(gold)}, and their ids do not "
            "match"
        )
        raise InputError(place(path), cause)
    return others


def _is_blank(item: Item) -> bool:
    return item.listing.id is None and item.listing.length is None and not item.listing.words


def _without_trailing_blanks(items: list[Item], size: int) -> list[Item]:
    """A surplus blank line at the end of a dependency file is no sentence."""
    return items[:size] if all(map(_is_blank, items[size:])) else items


def _checked(gold: Item, predicted: Item | None) -> Item | None:
    if predicted is None or _is_blank(predicted):
        return None
    if predicted.listing.words in _FAILURES and predicted.listing.words != gold.listing.words:
        return None
    try:
        _check(gold.listing, predicted.listing)
    except InputError:
        unshared = unshared_quotes(gold.listing, predicted.listing, _plain)
        _check(*map(words_without, (gold.listing, predicted.listing), unshared))
        return predicted._replace(unshared=unshared)
    return predicted


def _plain(word: str) -> str:
    """depccg escapes more brackets than treebanks do, and EasyCCG makes braces round."""
    return token_field(_unescape(word)).replace("{", "(").replace("}", ")")


def _check(gold: Listing, other: Listing) -> None:
    """Compares as much of the two sentences as both files reveal."""
    for i in sorted(gold.words.keys() & other.words.keys()):
        ours, theirs = other.words[i], gold.words[i]
        if ours != theirs and _plain(ours) != _plain(theirs):
            cause = f"word {i + 1} is {ours!r}, but {theirs!r} in the gold ({gold.place})"
            raise InputError(other.place, cause)
    sides = other, gold
    least = [side.length or max(side.words, default=-1) + 1 for side in sides]
    if any(side.length and side.length < max(least) for side in sides):
        ours, theirs = (
            str(side.length or f"at least {n}") for side, n in zip(sides, least, strict=True)
        )
        raise InputError(other.place, f"has {ours} words, but {theirs} in the gold ({gold.place})")
