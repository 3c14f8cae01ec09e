"""From the text of inference problems to their verdicts: the parser joined to the logic."""

from __future__ import annotations

import functools
import json
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from xccg.api import load
from xccg.errors import BadType, BadValue, InputError
from xccg.formats.textfile import place, read_lines
from xccg.grammar.derivation import Sentence
from xccg.logic.axioms import Relation
from xccg.logic.inference import Reasoner, Verdict
from xccg.logic.lexicon import Lexicon, bundled_lexicon
from xccg.logic.templates import TemplateError, Value, read_template
from xccg.logic.types import TRUTH
from xccg.workspace.models import find_model

if TYPE_CHECKING:
    from xccg.ccg.parser import Parser

NBEST = 4
"""How many parses of each sentence the alignment chooses among."""


class Problem(NamedTuple):
    premises: Sequence[str]
    hypothesis: str


def problem(premises: object, hypothesis: object) -> Problem:
    """The two as a problem, if they are texts. One string stands for a list of one premise."""
    premises = [premises] if isinstance(premises, str) else premises
    if not isinstance(premises, list | tuple) or not all(isinstance(p, str) for p in premises):
        raise BadType("premises", f"must be a list of strings, not {premises!r:.60}")
    if not isinstance(hypothesis, str):
        raise BadType("hypothesis", f"must be a string, not {hypothesis!r:.60}")
    return Problem(premises, hypothesis)


@functools.lru_cache(maxsize=1)
def _wordnet(folder: Path) -> Relation:
    from xccg.formats.wordnet import WordNet  # Not above, since NLTK is slow to import.

    return WordNet(folder).relation


def read_axioms(path: str | Path) -> list[Value]:
    """The formula on each line of a file, but for blank lines and those that start with `#`."""
    axioms = []
    for number, line in read_lines(path):
        try:
            if line.strip() and not line.lstrip().startswith("#"):
                if (template := read_template(line, TRUTH)).slots:
                    raise TemplateError("an axiom may not have a slot such as {word}")
                axioms.append(template.fill())
        except TemplateError as error:
            raise InputError(place(path, number), str(error)) from None
    return axioms


def reasoner(
    wordnet: str | Path | None,
    axioms: str | Path | None,
    lexicons: Sequence[str | Path],
    timeout: float,
    explain: bool,
    scenes: bool,
) -> Reasoner:
    """Reads the files that the arguments of `xccg.entail` name."""
    if not isinstance(timeout, int | float) or not 0 < timeout < math.inf:
        raise BadValue("timeout", f"must be a positive number of seconds, not {timeout!r:.60}")
    lexicon = Lexicon(*lexicons) if lexicons else bundled_lexicon()
    given = read_axioms(axioms) if axioms else []
    relation = _wordnet(Path(wordnet)) if wordnet else None
    return Reasoner(lexicon, relation, given, timeout, explain, scenes)


def open_parser(model: str | Path | None, base: str | Path | None = None) -> Parser:
    """The CCG parser that a model's name means."""
    if find_model(model).system == "cvg":
        raise BadValue(model, "is a constituency model, and the logic needs CCG derivations")
    return load(model, base)  # type: ignore[return-value]


default_parser = functools.cache(lambda: open_parser(None))


def decide(problems: Sequence[Problem], parser: Parser, reasoner: Reasoner) -> Iterator[Verdict]:
    """The verdict on each problem. Their texts are parsed together, and each only once."""
    texts = list(dict.fromkeys(text for p in problems for text in (*p.premises, p.hypothesis)))
    records = (json.dumps({"id": i, "text": text}) for i, text in enumerate(texts))
    parsed: dict[str, list[list[Sentence]]] = {text: [] for text in texts}
    faults: dict[str, str] = {}
    for parses in parser.parse(records, NBEST, mode="jsonl"):
        text = texts[int(parses.sentence.record or 0)]
        parsed[text].append([parse.as_sentence() for parse in parses])
        if parses.error:
            faults[text] = f"{text[:60]!r} is not parsed: {parses.error}"
        elif not any(map(str.isalnum, text)):
            faults[text] = f"{text[:60]!r} has no words, and so says nothing"
    for premises, hypothesis in problems:
        if fault := next(filter(None, map(faults.get, (*premises, hypothesis))), None):
            yield Verdict("error", error=fault)
        else:
            yield reasoner.decide([parsed[text] for text in premises], parsed[hypothesis])
