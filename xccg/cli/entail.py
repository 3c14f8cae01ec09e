"""Decide whether premises prove a hypothesis, for each problem of a file of JSON lines."""

from __future__ import annotations

import argparse
import dataclasses
import json
import logging
from collections import Counter
from collections.abc import Iterator
from typing import Any

from xccg.cli.decoding import add_base_argument
from xccg.errors import InputError, PartlyParsed
from xccg.formats.escaping import encodable, json_text
from xccg.formats.textfile import STDIN, WAITING, place, read_lines

BATCH = 500
"""How many problems are parsed together."""
_GOLD = {"yes": "yes", "no": "no", "unknown": "unknown"}
_GOLD |= {"entailment": "yes", "contradiction": "no", "neutral": "unknown"}
_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    about = (
        "files with a JSON object on each line, which has the fields premises and hypothesis "
        "(default: standard input)"
    )
    add("files", nargs="*", default=[STDIN], metavar="FILE", help=about)
    about = "the folder of WordNet, whose synonyms, hypernyms and antonyms proofs may then use"
    add("--wordnet", metavar="FOLDER", help=about)
    add("--axioms", metavar="FILE", help="a file of formulas that always hold, one on each line")
    about = "a file of word meanings, tried before the bundled ones; may be repeated"
    add("--lexicon", action="append", default=[], metavar="FILE", help=about)
    about = "how long the prover may take for each problem (default: 5)"
    add("--timeout", type=float, default=5, metavar="SECONDS", help=about)
    add("--explain", action="store_true", help="also print the formulas and any countermodel")
    about = (
        "read the texts as captions of one scene, so that 'a dog is not running' contradicts 'a "
        "dog is running'"
    )
    add("--scenes", action="store_true", help=about)
    about = "when scoring against gold answers, count the answer 'no' as 'unknown'"
    add("--two-way", action="store_true", help=about)
    add("--model", metavar="DIR", help="ccg (the default), large, xlarge, or a CCG model's path")
    add_base_argument(parser)


def _batches(paths: list[str]) -> Iterator[list[tuple[str, int, str]]]:
    """The lines that are not blank, each after its place and number, in runs of `BATCH` or less."""
    for path in paths:
        batch = []
        for number, line in read_lines(path, waiting=True):
            if line.strip():
                batch.append((place(path, number), number, line))
            if batch and (len(batch) == BATCH or (number, line) == WAITING):
                yield batch
                batch = []
        if batch:
            yield batch


def _record(line: str) -> dict[str, Any]:
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError("the line", f"is not JSON: {error}") from None
    if not isinstance(record, dict):
        raise InputError("the line", "must be an object with premises and a hypothesis")
    return record


def _gold(record: dict[str, Any]) -> str | None:
    answer = record.get("answer")
    return None if answer is None else _GOLD.get(str(answer).strip().lower(), "")


def _score(pairs: Counter[tuple[str, str]], two_way: bool) -> str:
    """Accuracy over all problems, and precision and recall over the answers `yes` and `no`."""
    merged = {"no": "unknown"} if two_way else {}
    every = [(merged.get(a, a), merged.get(b, b)) for a, b in pairs.elements()]
    proved = sum(gold == answer != "unknown" for gold, answer in every)
    shares = {
        "accuracy": (sum(gold == answer for gold, answer in every), len(every)),
        "precision": (proved, sum(answer in ("yes", "no") for _, answer in every)),
        "recall": (proved, sum(gold != "unknown" for gold, _ in every)),
    }
    return ", ".join(
        f"{name} {100 * n / of:.1f} ({n}/{of})" for name, (n, of) in shares.items() if of
    )


def run(args: argparse.Namespace) -> None:
    from xccg import entailment
    from xccg.logic.inference import Verdict
    from xccg.workspace import runtime

    runtime.prepare()
    reasoner = entailment.reasoner(
        args.wordnet, args.axioms, args.lexicon, args.timeout, args.explain, args.scenes
    )
    parser = entailment.open_parser(args.model, args.base)
    answers, pairs = Counter[str](), Counter[tuple[str, str]]()
    for batch in _batches(args.files):
        records, faults, problems = {}, {}, []
        for where, _, line in batch:
            try:
                records[where] = record = _record(line)
                problems.append(
                    entailment.problem(record.get("premises"), record.get("hypothesis"))
                )
            except InputError as error:
                faults[where] = Verdict("error", error=f"{error.place} {error.cause}")
        verdicts = entailment.decide(problems, parser, reasoner)
        for where, number, _ in batch:
            record, verdict = records.get(where, {}), faults.get(where) or next(verdicts)
            fields = {
                k: v for k, v in dataclasses.asdict(verdict).items() if v not in (None, False)
            }
            if (gold := _gold(record)) == "":
                _log.warning(
                    "%s: is not scored, since its gold answer is none of %s",
                    where,
                    ", ".join(_GOLD),
                )
            elif gold:
                fields["gold"] = gold
                pairs[gold, verdict.answer] += 1
            if verdict.error:
                _log.warning("%s: %s", where, verdict.error)
            answers[verdict.answer] += 1
            print(encodable(json_text({"id": record.get("id", number), **fields})), flush=True)
    if pairs:
        _log.info("%s; %d timeouts", _score(pairs, args.two_way), answers["timeout"])
    if answers["error"]:
        raise PartlyParsed(f"{answers['error']} of {answers.total()} problems have an error")
