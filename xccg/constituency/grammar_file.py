"""A grammar's counts on disk: `grammar.json` names the symbols and words of `grammar.npz`."""

from collections import Counter
from pathlib import Path

import numpy as np

from xccg.cvg.binarisation import NO_CHILD, TAG, Label, Symbol
from xccg.cvg.pcfg import Counts, labels_of
from xccg.workspace import storage

FORMAT = 1
NAMES, COUNTS = "grammar.json", "grammar.npz"


def write_grammar(directory: Path, counts: Counts) -> None:
    forms = {form: i for i, form in enumerate(sorted({form for form, _ in counts.words}))}
    seen = np.nonzero(counts.neighbours)
    tables = {
        "rules": sorted((*rule, times) for rule, times in counts.rules.items()),
        "words": sorted((forms[form], tag, times) for (form, tag), times in counts.words.items()),
        "neighbours": np.column_stack([*seen, counts.neighbours[seen]]),
    }
    arrays = {name: np.array(rows, np.int32) for name, rows in tables.items()}
    storage.write_arrays(directory / COUNTS, arrays, compressed=True)
    symbols = [f"{s.height}\t{s.label.kind}\t{s.label.name}\t{s.context}" for s in counts.symbols]
    storage.write_json(directory / NAMES, {"format": FORMAT, "symbols": symbols, "forms": [*forms]})


def read_grammar(directory: Path) -> Counts:
    names = storage.read_json(directory / NAMES, FORMAT)
    with storage.reading(directory / NAMES):
        fields = (line.split("\t") for line in names["symbols"])
        symbols = [Symbol(int(h), Label(int(kind), name), rest) for h, kind, name, rest in fields]
        forms = list(map(str, names["forms"]))
    tables = storage.read_arrays(directory / COUNTS)
    with storage.reading(directory / COUNTS):
        # The chart's compiled loops trust these indices.
        used = tables["rules"][:, :3]
        if used.max() != len(symbols) - 1 or used[:, :2].min() < 0 or used.min() < NO_CHILD:
            raise ValueError(f"its rules do not match the symbols in {NAMES}")
        tags = sum(label.kind == TAG for label in labels_of(symbols))
        neighbours = np.zeros((2, tags + 1, len(symbols)), np.int32)
        *seen, times = tables["neighbours"].T
        neighbours[tuple(seen)] = times
        rules = {(a, b, c): times for a, b, c, times in tables["rules"].tolist()}
        words = {(forms[form], tag): times for form, tag, times in tables["words"].tolist()}
    return Counts(symbols, Counter(rules), Counter(words), neighbours)
