"""Parsing any amount of input a chunk at a time, in order and in bounded memory."""

import collections
import functools
import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from xccg.text.inputs import PAUSE, InputSentence, over_limit

T = TypeVar("T")
U = TypeVar("U")
_log = logging.getLogger(__name__)


class NBest(list[T]):
    """The parses of one sentence, best first. It is a `list` with two more attributes.

    Attributes:
        id: The sentence's id.
        error: The reason why the list is empty, or `None` if it holds a parse.

    Examples:
        >>> parsed, empty = parser.parse([["Owls", "hunt", "."], []])
        >>> parsed.id, len(parsed), parsed.error
        ('1', 1, None)
        >>> empty.error
        'it has no tokens'
    """

    def __init__(self, parses: Iterable[T], sentence: InputSentence) -> None:
        super().__init__(parses)
        self.sentence = sentence

    @property
    def id(self) -> str:
        return self.sentence.id

    @property
    def error(self) -> str | None:
        """Why there is no parse, if there is none."""
        return None if self else self.sentence.fault or "it has no tokens"


class Refusal(str):
    """In place of a sentence's parses: why it has none."""


def pausing(sentences: Iterable[InputSentence], every: int) -> Iterator[InputSentence]:
    """Keeps `in_chunks` from reading more than so many sentences ahead."""
    for count, sentence in enumerate(sentences, 1):
        yield sentence
        if count % every == 0:
            yield PAUSE


def in_order(
    items: Iterable[tuple[U, bool]],
    begin: Callable[[U], Callable[[], T]],
    ahead: Callable[[], int],
    run: Callable[[U], T],
    hurries: bool = False,
) -> Iterator[T]:
    """Yields the result of each item in turn, while later ones are being worked on.

    Args:
        items: Each item, and whether more follow at once. If not, the item is `run`, and all the
            results so far are yielded before another item is taken.
        begin: Sets an item going elsewhere, and returns a function that waits for its result.
        ahead: Says how many items may be under way.
        run: Gives an item's result in this thread.
        hurries: Whether to `begin` an item in place of running it, if others are under way.
    """
    pending: collections.deque[Callable[[], T]] = collections.deque()
    for item, more_follow in items:
        is_sent = more_follow or (hurries and pending)
        pending.append(begin(item) if is_sent else functools.partial(run, item))
        while len(pending) > (ahead() if more_follow else 0):
            if result := pending.popleft()():
                yield result
    yield from filter(None, (wait() for wait in pending))


def in_chunks(
    parse: Callable[[list[InputSentence]], Iterable[Iterable[T] | Refusal]],
    sentences: Iterable[InputSentence],
    max_tokens: int,
    chunk_words: int,
    threads: int,
) -> Iterator[list[NBest[T]]]:
    """Yields the n-best lists of each chunk of about `chunk_words` words.

    While there is more to read, `parse` runs in other threads. It sees only the sentences that are
    within the limits. All that has been read is parsed and yielded at a `PAUSE`, and before a fault
    in reading is raised.
    """

    def job(chunk: list[InputSentence]) -> list[NBest[T]]:
        lists = iter(parse([sentence for sentence in chunk if not sentence.fault]))
        return [_answer(sentence, () if sentence.fault else next(lists)) for sentence in chunk]

    pool = ThreadPoolExecutor(threads, "xccg")
    chunks = chunks_of((_screened(sentence, max_tokens) for sentence in sentences), chunk_words)
    try:
        yield from in_order(
            chunks, lambda chunk: pool.submit(job, chunk).result, lambda: threads, job, hurries=True
        )
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _answer(sentence: InputSentence, parses: Iterable[T] | Refusal) -> NBest[T]:
    if isinstance(parses, Refusal):
        return NBest((), _screened(sentence._replace(fault=str(parses)), 0))
    return NBest(parses, sentence)


def chunks_of(
    sentences: Iterable[InputSentence], chunk_words: int
) -> Iterator[tuple[list[InputSentence], bool]]:
    """Each run of about `chunk_words` words, and whether to read on before answering it."""
    chunk: list[InputSentence] = []
    words = 0
    try:
        for sentence in sentences:
            if sentence is not PAUSE:
                chunk.append(sentence)
                words += len(sentence.words) or 1
            if sentence is PAUSE or words >= chunk_words:
                yield chunk, sentence is not PAUSE
                chunk, words = [], 0
    except Exception:
        yield chunk, False
        raise
    yield chunk, False


def _screened(sentence: InputSentence, max_tokens: int) -> InputSentence:
    if not (fault := sentence.fault or over_limit(sentence.words, max_tokens)):
        return sentence
    prefix = sentence.place and f"{sentence.place}: "
    _log.warning("%ssentence %s is not parsed: %s", prefix, sentence.id, fault)
    return sentence._replace(fault=fault)
