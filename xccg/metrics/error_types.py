"""Bracket errors by their cause, in the types of Kummerfeld, Hall, Curran and Klein 2012.

One misattached phrase makes several wrong and missing brackets. Their method finds such groups by
searching for the moves that repair a tree. This is a simpler one, on sets of brackets: an error is
explained by a run of words if adding that run to the bracket, or taking it away, gives a bracket
of the other tree. Runs are chosen greedily, and named by what they are in the gold tree.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from xccg.metrics.brackets import Bracket, Bracketing, crosses

ERROR_TYPES = (
    "pp_attachment",
    "clause_attachment",
    "different_label",
    "modifier_attachment",
    "np_attachment",
    "coordination",
    "one_word_span",
    "unary",
    "np_internal",
    "other",
)
_ATTACHMENTS = {
    "pp_attachment": {"PP", "WHPP"},
    "clause_attachment": {"S", "SBAR", "SBARQ", "SINV", "SQ", "RRC"},
    "modifier_attachment": {"ADJP", "ADVP", "JJ", "JJR", "JJS", "RB", "RBR", "RBS"},
    "np_attachment": {"NP", "WHNP"},
}
_NOMINAL_PARTS = frozenset({"NML", "NX", "NAC", "QP", "ADJP"})
Span = tuple[int, int]


def _moves(error: Bracket, others: list[Bracket]) -> Iterator[Span]:
    """The runs of words by which the bracket differs from a like one that shares an edge."""
    for other in others:
        if other.label == error.label and (other.start == error.start) != (other.end == error.end):
            # The two edges that they do not share.
            start, end = sorted({*error[1:]} ^ {*other[1:]})
            yield start, end


def _parts(span: Span, tree: Bracketing) -> list[str]:
    """The labels of the largest phrases or words that make up the span."""
    outermost = {b.start: b for b in tree.brackets if span[0] <= b.start and b.end <= span[1]}
    labels, position = [], span[0]
    while position < span[1]:
        part = outermost.get(position, Bracket(tree.tags[position], position, position + 1))
        labels.append(part.label)
        position = part.end
    return labels


def _is_inside_base_np(span: Span, gold: Bracketing) -> bool:
    def within(inner: Span, outer: Bracket) -> bool:
        return outer.start <= inner[0] and inner[1] <= outer.end and inner != outer[1:]

    return any(
        all(b.label in _NOMINAL_PARTS for b in gold.brackets if within(b[1:], phrase))
        for phrase in gold.brackets
        if phrase.label == "NP" and within(span, phrase)
    )


def _name_move(span: Span, gold: Bracketing) -> str:
    parts = _parts(span, gold)
    if {"CC", "CONJP"} & set(parts):
        return "coordination"
    if _is_inside_base_np(span, gold):
        return "np_internal"
    return next((kind for kind, labels in _ATTACHMENTS.items() if parts[0] in labels), "other")


def _name_lone(error: Bracket, gold: Bracketing) -> str:
    span = error.start, error.end
    if _is_inside_base_np(span, gold):
        return "np_internal"
    neighbours = [*gold.tags[max(error.start - 1, 0) : error.start], *gold.tags[error.end :][:1]]
    return "coordination" if "CC" in neighbours else "other"


def error_types(gold: Bracketing, predicted: Bracketing) -> Counter[str]:
    """Gives every wrong and every missing bracket one type. The trees must have the same words."""
    wrong = Counter(predicted.brackets) - Counter(gold.brackets)
    missing = Counter(gold.brackets) - Counter(predicted.brackets)
    found: Counter[str] = Counter()
    unexplained: dict[int, Bracket] = {}
    explained_by: dict[Span, set[int]] = defaultdict(set)
    for own, opposite, other in ((wrong, missing, gold), (missing, wrong, predicted)):
        relabelled = Counter(bracket[1:] for bracket in opposite.elements())
        spans = {bracket[1:] for bracket in other.brackets}
        for error in own.elements():
            if error.end - error.start == 1:
                found["one_word_span"] += 1
            elif relabelled[error[1:]]:
                relabelled[error[1:]] -= 1
                found["different_label"] += 1
            elif error[1:] in spans:
                found["unary"] += 1
            else:
                for move in _moves(error, other.brackets):
                    if not any(crosses(Bracket("", *move), b) for b in gold.brackets):
                        explained_by[move].add(len(unexplained))
                unexplained[len(unexplained)] = error

    def merit(move: Span) -> tuple[int, int]:
        return len(explained_by[move] & unexplained.keys()), move[0] - move[1]

    while explained_by and merit(best := max(explained_by, key=merit))[0]:
        for index in explained_by[best] & unexplained.keys():
            found[_name_move(best, gold)] += 1
            del unexplained[index]
    return found + Counter(_name_lone(error, gold) for error in unexplained.values())
