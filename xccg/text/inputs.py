"""Sentences to parse, from raw, tokenised or tagged text, JSON records, CoNLL-U or token lists."""

import itertools
import json
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, get_args

from xccg.bounds import MAX_LINE_LENGTH, MAX_TOKEN_LENGTH, MAX_TOKENS
from xccg.errors import InputError
from xccg.formats.escaping import encodable
from xccg.formats.textfile import WAITING, Cut, Unmarked, place
from xccg.text.forms import unescape_brackets
from xccg.text.layout import Layout
from xccg.text.mismatch import checked
from xccg.text.sentences import Splitter
from xccg.text.spans import Span, read_spans
from xccg.text.tagged import Given, split_tagged
from xccg.text.tokens import Token, scan
from xccg.text.wrapping import Unwrapper

Mode = Literal["text", "lines", "tokens", "tagged", "jsonl", "conllu"]
MODES = get_args(Mode)
_FIELD = re.compile(r"[^\s\ufeff]+")
LINE_END = re.compile(r"\n|\r(?!\n)")  # The CR of a CR LF stays, so that offsets count it.
_COMMENT = re.compile(r"\ufeff*#[^|\s]*(?:\s|$)")
_ROW = re.compile(r"\ufeff*\d+(?P<extra>[-.]\d+)?(?:\t(?P<word>[^\t]+)\t| +(?P<spaced>\S+) )")
_JOINED = (
    "lines that do not end in a full stop are joined; if each is a sentence, use --input lines"
)
_log = logging.getLogger(__name__)

Lines = Iterable[tuple[int, str]]
Line = tuple[int, str, int]
"""A line's number, text and offset."""
_Located = Iterable[Line]
BREAK: Line = (-1, "", 0)
"""In place of a line of running text: the layout shows that a sentence ends here."""


class InputSentence(NamedTuple):
    id: str
    """The number of its line, or in running text its own number, or in a record both: `7.2`."""
    words: Sequence[str]
    offsets: Sequence[tuple[int, int]] | None = None
    given: Sequence[Given] | None = None
    record: str | int | None = None
    fault: str | None = None
    """Why it cannot be parsed. It keeps its place all the same."""
    place: str = ""
    """Its file and line, for messages. In running text, that is the line being read at its end."""
    spans: Sequence[Span] = ()
    is_raw: bool = False
    """Whether the English tokeniser cut it into words."""


PAUSE = InputSentence("", ())
"""In place of a sentence: whoever sent those before it is waiting for their parses."""


class Shard(NamedTuple):
    """Every `parts`-th line, or sentence of running text. Part 0 starts with the first."""

    part: int = 0
    parts: int = 1

    def holds(self, number: int) -> bool:
        return (number - 1) % self.parts == self.part


class Fields(NamedTuple):
    """The fields of a JSON record that are read."""

    text: str = "text"
    spans: str | None = None
    """There is no default, since other tools keep entities' offsets under names like `spans`."""


_WHOLE, _TEXT_ALONE = Shard(), Fields()


def over_limit(words: Sequence[str], max_tokens: int) -> str | None:
    """The limit that a sentence is past, in words, if any."""
    if len(words) > max_tokens:
        return f"it has more than {max_tokens:,} tokens"
    if len("".join(words)) > MAX_TOKEN_LENGTH and max(map(len, words)) > MAX_TOKEN_LENGTH:
        return f"a token has more than {MAX_TOKEN_LENGTH:,} characters"
    return None


def with_spans(sentence: InputSentence, spans: object) -> InputSentence:
    """Spans that no parse could have are a fault of this sentence alone."""
    if spans is None or sentence.fault:
        return sentence
    try:
        return sentence._replace(spans=read_spans(spans, len(sentence.words)))
    except ValueError as error:
        return sentence._replace(fault=str(error))


def from_strings(sentences: Iterable[str], mode: str) -> Iterator[InputSentence]:
    """One sentence for each string, even a blank one, with offsets into that string."""
    for number, text in enumerate(sentences, 1):
        yield _line_sentence(str(number), text, 0, mode, "")


def read_sentences(
    lines: Lines,
    mode: str,
    source: str,
    fields: Fields = _TEXT_ALONE,
    shard: Shard = _WHOLE,
    keep_blanks: bool = False,
) -> Iterator[InputSentence]:
    """Yields sentences as their lines arrive.

    Offsets count characters from the start of the input, and a line ending counts as one. In a
    record they count from the start of its text.

    Args:
        lines: Numbered lines, such as those of `read_lines`.
        mode: One of `MODES`.
        source: The name of the input, for messages.
        fields: What to read of each record, in the mode `jsonl`.
        shard: The part of the input to read.
        keep_blanks: Whether a line without words gives a sentence without words, in the modes
            that take each line alone.
    """
    reader = Reader(mode, source, fields, shard, keep_blanks)
    return reader(reader.prepared(lines))


class Reader(NamedTuple):
    """The two steps of `read_sentences`, whose arguments these are. The second is the slow one."""

    mode: str
    source: str
    fields: Fields = _TEXT_ALONE
    shard: Shard = _WHOLE
    keep_blanks: bool = False

    def prepared(self, lines: Lines) -> _Located:
        """The `lines` with their offsets, and in running text with each `BREAK` among them."""
        if self.mode not in MODES:
            raise InputError(self.mode, f"is not an input mode; choose from {', '.join(MODES)}")
        located = _located(checked(lines, self.mode, self.source))
        return _laid_out(located, self.source) if self.mode == "text" else located

    def __call__(self, lines: _Located) -> Iterator[InputSentence]:
        """The sentences of `lines` that have been `prepared`."""
        mode, source, fields, shard, keep_blanks = self
        if mode == "text":
            return _running_text(lines, source, shard)
        if mode == "conllu":
            return _conllu_sentences(lines, source, shard)
        sentences = _by_line(lines, mode, source, fields, shard)
        return (s for s in sentences if keep_blanks or s.words or s.fault or s is PAUSE)


def _located(lines: Lines) -> _Located:
    """Adds each line's offset, which counts the byte-order marks inside a file."""
    offset = 0
    for number, line in lines:
        if isinstance(line, Unmarked):
            line = "\ufeff" * line.marks + line
        yield number, line, offset
        if (number, line) != WAITING:
            offset += len(line) + (not isinstance(line, Cut))


def _sentence(name: str, tokens: Sequence[Token], where: str, is_raw: bool = True) -> InputSentence:
    offsets = [(start, end) for _, start, end in tokens]
    return InputSentence(
        name, [token.word for token in tokens], offsets, place=where, is_raw=is_raw
    )


def _laid_out(lines: _Located, source: str) -> _Located:
    """Adds each `BREAK`, and drops the marks of a quotation that only repeat inside a sentence."""
    layout, current, warn = Layout(), None, bool(source)
    for number, line, offset in lines:
        if (number, line) != WAITING and number != current:
            (ends, skip), current = layout.before(line), number
            if ends:
                yield BREAK
            if layout.doubtful and warn:
                _log.warning("%s: %s", place(source, number), _JOINED)
                warn = False
            if skip:
                line, offset = type(line)(line[skip:]), offset + skip
        yield number, line, offset


def _running_text(lines: _Located, source: str, shard: Shard = _WHOLE) -> Iterator[InputSentence]:
    splitter, unwrapper, numbers, where = Splitter(), Unwrapper(), itertools.count(1), source

    def numbered(sentences: Iterable[list[Token]]) -> Iterator[InputSentence]:
        for tokens, number in zip(sentences, numbers, strict=False):
            if shard.holds(number):
                yield _sentence(str(number), tokens, where)

    def close() -> Iterator[InputSentence]:
        yield from numbered(itertools.chain(splitter.feed(unwrapper.close()), splitter.close()))

    for number, line, offset in lines:
        if (number, line) == WAITING:
            yield from close() if splitter.has_stopped() and not unwrapper.holds else ()
            yield PAUSE
            continue
        if (number, line, offset) == BREAK:
            yield from close()
            continue
        tokens = unwrapper.feed(line, offset, whole=not isinstance(line, Cut))
        if first := next(tokens, None):
            where = place(source, number)
            yield from numbered(splitter.feed(itertools.chain([first], tokens)))
        elif not unwrapper.holds:
            yield from close()
    yield from close()


def _conllu_sentences(lines: _Located, source: str, shard: Shard) -> Iterator[InputSentence]:
    """The words alone, without the rows of contractions and empty nodes."""
    numbers, where, fault = itertools.count(1), source, None
    tokens: list[Token] = []
    for number, line, offset in itertools.chain(lines, [(-1, "", 0)]):
        text = line.strip("\ufeff \t\r")
        if (number, line) == WAITING:
            yield PAUSE
            continue
        row = _ROW.match(line)
        if (tokens or fault) and (not text or (tokens and row and text.split()[0] == "1")):
            if shard.holds(count := next(numbers)):
                yield _sentence(str(count), tokens, where, is_raw=False)._replace(fault=fault)
            tokens, fault = [], None
        if not text or text.startswith("#"):
            continue
        if not (tokens or fault):
            where = place(source, number)
        if not row:
            fault = fault or f"line {number} is not a row of CoNLL-U"
        elif not row["extra"] and len(tokens) <= MAX_TOKENS:
            start, end = row.span("word" if row["word"] else "spaced")
            tokens.append(Token(unescape_brackets(line[start:end]), offset + start, offset + end))


def _by_line(
    lines: _Located, mode: str, source: str, fields: Fields, shard: Shard
) -> Iterator[InputSentence]:
    refused = None
    for number, line, offset in lines:
        if (number, line) == WAITING:
            yield PAUSE
            continue
        if number == refused or not shard.holds(number):
            continue
        name, where = str(number), place(source, number)
        if isinstance(line, Cut) or len(line) > MAX_LINE_LENGTH:
            refused, fault = number, f"its line has more than {MAX_LINE_LENGTH:,} characters"
            yield InputSentence(name, (), fault=fault, place=where)
        elif mode in ("tagged", "jsonl") and _COMMENT.match(line):
            yield InputSentence(name, (), place=where)
        elif mode == "jsonl" and (record := line.strip("\ufeff \t\r")):
            yield from _record_sentences(name, record, fields, where)
        else:
            yield _line_sentence(name, line, offset, mode, where)


def _line_sentence(name: str, line: str, offset: int, mode: str, where: str) -> InputSentence:
    if mode == "lines":
        splitter = Splitter(split=False)
        tokens = itertools.islice(scan(line, offset), 2 * MAX_TOKENS + 1)
        sentences = itertools.chain(splitter.feed(tokens), splitter.close())
        return _sentence(name, next(sentences, ()), where)
    fields = list(itertools.islice(_FIELD.finditer(line), MAX_TOKENS + 1))
    words: Sequence[str] = [field[0] for field in fields]
    given = None
    if mode == "tagged" and words:
        try:
            if any(len(word) > 2 * MAX_TOKEN_LENGTH for word in words):
                raise ValueError(over_limit(words, MAX_TOKENS))
            words, given = split_tagged(words)
        except ValueError as error:
            return InputSentence(name, words, fault=str(error), place=where)
    starts = [offset + field.start() for field in fields]
    offsets = [(start, start + len(word)) for start, word in zip(starts, words, strict=True)]
    if "B-" in line:
        words = list(map(unescape_brackets, words))
    return InputSentence(name, words, offsets, given, place=where)


def _record_sentences(name: str, line: str, fields: Fields, where: str) -> Iterator[InputSentence]:
    """A record holds running text, or the tokens of one sentence. It gives at least one."""
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        cause = "it nests too deeply" if isinstance(error, RecursionError) else error
        if line.startswith("[") or line == "{":
            cause = f"{cause}; --input jsonl needs one complete object on each line"
        yield InputSentence(name, (), fault=f"its line is not JSON: {cause}", place=where)
        return
    record = record if isinstance(record, dict) else {}
    key, text, spans = record.get("id"), record.get(fields.text), record.get(fields.spans)
    if not (key is None or type(key) is int):
        key = encodable(key if isinstance(key, str) else json.dumps(key))
    if isinstance(text, str) and spans:  # Spans count the tokens of one sentence.
        sentence = _line_sentence(f"{name}.1", encodable(text), 0, "lines", where)
        yield with_spans(sentence._replace(record=key), spans)
    elif isinstance(text, str):
        lines = _located(enumerate(LINE_END.split(encodable(text)), 1))
        sentences = _running_text(_laid_out(lines, ""), "")
        for sentence in itertools.chain([next(sentences, InputSentence("1", ()))], sentences):
            yield sentence._replace(id=f"{name}.{sentence.id}", record=key, place=where)
    elif isinstance(text, list) and all(isinstance(word, str) for word in text):
        words = [unescape_brackets(encodable(word)) for word in text]
        yield with_spans(InputSentence(f"{name}.1", words, record=key, place=where), spans)
    else:
        fault = f"its line is not an object with a string or a list of tokens as '{fields.text}'"
        yield InputSentence(name, (), record=key, fault=fault, place=where)
