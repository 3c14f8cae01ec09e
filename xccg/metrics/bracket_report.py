"""What `xccg evaluate` reports of Penn-style trees."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from xccg.formats.evalb import COLLINS, Parameters
from xccg.grammar.tree import Tree
from xccg.metrics.brackets import bracketing, count, scores
from xccg.metrics.error_types import ERROR_TYPES, error_types
from xccg.metrics.punctuation import reconciled
from xccg.metrics.significance import INTERVAL, paired_bootstrap

Report = dict[str, Any]


def evaluate_trees(
    gold: Sequence[Tree],
    predicted: Sequence[Tree | None],
    parameters: Parameters = COLLINS,
    *,
    errors: bool = False,
    baseline: Sequence[Tree | None] | None = None,
) -> Report:
    """EVALB's summary for all sentences, and under `short` for those within its cut-off.

    `errors` adds bracket errors per sentence by type. A `baseline` is compared on the sentences
    that EVALB scores for both.
    """
    pairs = reconciled(gold, predicted, parameters)
    counts = [count(*pair, parameters) for pair in pairs]
    report: Report = scores(counts)
    short = scores(each for each in counts if each.length <= parameters.cutoff)
    report["short"] = {"max_words": parameters.cutoff, **short}
    if errors:
        found: Counter[str] = Counter()
        for (truth, guess), each in zip(pairs, counts, strict=True):
            if guess and each.is_valid:
                found += error_types(bracketing(truth, parameters), bracketing(guess, parameters))
        valid = max(report["valid_sentences"], 1)
        report["errors"] = {kind: found[kind] / valid for kind in ERROR_TYPES}
    if baseline is not None:
        others = (count(*pair, parameters) for pair in reconciled(gold, baseline, parameters))
        both = [(a, b) for a, b in zip(counts, others, strict=True) if a.is_valid and b.is_valid]
        ours, theirs = [a for a, _ in both], [b for _, b in both]
        comparison = paired_bootstrap(ours, theirs)._asdict()
        report["baseline"] = {"f1": scores(theirs)["f1"], **comparison}
    return report


def format_report(report: Report) -> str:
    """The report as text, with its final newline."""
    short = report["short"]
    lines = [f"{'':20} {'all':>7} {'<= ' + str(short['max_words']):>7}"]
    for key in (key for key in short if key in report):
        layout = "7" if key.endswith("sentences") else "7.2f"
        lines.append(f"{key.replace('_', ' '):20} {report[key]:{layout}} {short[key]:{layout}}")
    if "errors" in report:
        lines += ["", "bracket errors per sentence"]
        lines += [f"{key.replace('_', ' '):20} {n:7.2f}" for key, n in report["errors"].items()]
    if "baseline" in report:
        layout = "\nbaseline f1          {f1:7.2f}\ndifference           {difference:+7.2f}  "
        lines.append((layout + INTERVAL).format(**report["baseline"]))
    return "\n".join(lines) + "\n"
