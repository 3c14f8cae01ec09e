"""Null elements. A trace of an extracted argument becomes a gap, and the others are removed."""

import re

from xccg.grammar.tree import NULL
from xccg.treebank.conversion.phrase import (
    ASIDE,
    CLAUSES,
    COMPLEMENT,
    EXPLETIVE,
    FILLER,
    FINITE_VERBS,
    HEADLESS,
    PASSIVE,
    WH_PHRASES,
    ConversionError,
    Phrase,
    ancestors,
    descendants,
    parents_in,
    words,
)

_TRACE = re.compile(r"\*(?P<kind>[A-Z]*)\*?(?:-(?P<index>\d+))?")


def resolve_traces(root: Phrase) -> None:
    parents = parents_in(root)
    indexed: dict[str, Phrase] = {}
    for phrase in parents:
        if phrase.index and (phrase.index not in indexed or words(phrase)):
            indexed[phrase.index] = phrase
    for null in [phrase for phrase in parents if phrase.label == NULL]:
        trace, site = _TRACE.fullmatch(null.word or ""), parents[null]
        if not trace or words(site):
            continue
        index = trace["index"] or site.index  # CRAFT writes (NP-1 *T*) for (NP *T*-1).
        # In (SBAR 0 (S *T*)) the whole SBAR is the trace.
        while site in parents and parents[site].label == "SBAR" and not words(parents[site]):
            site = parents[site]
        path, antecedent = ancestors(site, parents), indexed.get(index or "")
        if not path or any(phrase.label == "EDITED" for phrase in path):
            continue
        if trace["kind"] == "":
            _passive(site, path)
        elif antecedent is None or antecedent is parents[null]:
            continue
        elif trace["kind"] == "EXP":
            path[0].tags.add(EXPLETIVE)
            antecedent.tags.add(COMPLEMENT)
        elif trace["kind"] == "ICH":
            antecedent.tags.add(ASIDE)
        elif trace["kind"] == "RNR":
            _right_node_raising(site, path, antecedent, parents[antecedent])
        elif trace["kind"] == "T" and _is_argument(site, path[0]):
            _extraction(site, path, antecedent, parents[antecedent])
    _prune(root)


def _is_argument(site: Phrase, parent: Phrase) -> bool:
    if site.tags & {"SBJ", "PRD"}:
        return True
    if site.is_adverbial or parent.label not in ("VP", "PP", "SQ", "ADJP"):
        return False
    return site.label in {"NP", "VP", "SBAR", "FRAG", "INTJ", "UCP", *CLAUSES}


def _make_gap(site: Phrase, binder: Phrase, filler: Phrase | None = None) -> None:
    site.children, site.binder, site.filler = [], binder, filler


def _passive(site: Phrase, path: list[Phrase]) -> None:
    if site.label != "NP":
        return
    verb_phrase = next((phrase for phrase in path[:2] if phrase.label == "VP"), None)
    if verb_phrase and verb_phrase.child("VBN", "VBD"):
        if "SBJ" not in site.tags:
            verb_phrase.tags.add(PASSIVE)
        if path[0].label == "PP":  # A stranded preposition, as in "it was paid for".
            _make_gap(site, verb_phrase)


def _right_node_raising(site: Phrase, path: list[Phrase], filler: Phrase, binder: Phrase) -> None:
    if binder not in path[1:] or filler in path:
        return
    if site.label == filler.label == "NML" and binder is path[1]:
        path[0].tags.add(HEADLESS)
    elif _is_argument(site, path[0]) and "SBJ" not in site.tags:
        filler.tags.add(FILLER)
        _make_gap(site, binder, filler)


def _extraction(site: Phrase, path: list[Phrase], filler: Phrase, binder: Phrase) -> None:
    if filler in path:  # A parenthetical such as "he said" lacks the clause around it.
        clause = next((phrase for phrase in path if phrase.label in CLAUSES), filler)
        if clause is not filler and site.label != "NP":
            site.label = "S"
            clause.tags.add(ASIDE)
            _make_gap(site, clause)
        return
    if binder not in path:
        return
    below = path[: path.index(binder)]
    if "SBJ" in site.tags and not any(phrase.label == "VP" for phrase in below):
        return  # A clause without its subject is a verb phrase already.
    if filler.label in WH_PHRASES:
        comparative = not words(filler) and any(c.text in ("than", "as") for c in binder.children)
        if not comparative:
            _make_gap(_embedded_subject(site, path), binder)
    elif words(filler) and below:
        is_quotation = filler.label not in ("NP", "PP", "ADJP", "ADVP", "VP")
        if binder.label == "SINV" or (is_quotation and len(below) == 1):
            filler.tags.add(COMPLEMENT)
        else:
            filler.tags.add(FILLER)
            _make_gap(_embedded_subject(site, path), binder, filler)


def _embedded_subject(site: Phrase, path: list[Phrase]) -> Phrase:
    """Makes the extracted subject of a tensed clause an object of the verb above, as in CCGbank."""
    if "SBJ" not in site.tags or not any(p.child(*FINITE_VERBS) for p in path[0].children):
        return site
    level = next(i for i, phrase in enumerate(path) if phrase.label == "VP")
    siblings, gap = path[level].children, Phrase("NP")
    position = siblings.index(path[level - 1]) + 1
    if position < len(siblings) and siblings[position].binder:
        return siblings[position]  # Coordinated clauses share the one gap.
    siblings.insert(position, gap)
    return gap


def _prune(root: Phrase) -> None:
    for phrase in reversed(list(descendants(root))):
        phrase.children = [
            child
            for child in phrase.children
            if child.label != NULL and (child.children or child.word or child.binder)
        ]
        # A clause that is nothing but a gap is that gap.
        only = phrase.children[0] if len(phrase.children) == 1 else None
        if only and only.binder and phrase.label in (only.label, "S", "SBAR"):
            phrase.label = only.label
            _make_gap(phrase, only.binder, only.filler)


def mark_gaps(root: Phrase) -> None:
    """Marks the phrases between each gap and its binder. The tree must be in its final shape."""
    parents = parents_in(root)
    for gap in parents:
        if gap.binder is None:
            continue
        path = [gap, *ancestors(gap, parents)]
        if gap.binder not in path[1:]:
            raise ConversionError("a trace lies outside the phrase that binds it")
        below = path[: path.index(gap.binder)]
        for phrase in below:
            phrase.holds_gap = True
        for phrase in below if gap.filler else below[:-1]:
            phrase.passes_gap = True
