"""Null elements. A trace of an extracted argument becomes a gap, and the others are removed."""

import re

from xccg.grammar.tree import NULL
from xccg.treebank.conversion.phrase import (
    CLAUSES,
    FINITE_VERBS,
    VERBS,
    WH_PHRASES,
    ConversionError,
    Phrase,
    Tag,
    ancestors,
    descendants,
    parents_in,
    words,
)

_TRACE = re.compile(r"\*(?P<kind>[A-Z]*)\*?(?:-(?P<index>\d+))?")
_OBJECTS = CLAUSES | {"NP", "VP", "SBAR", "FRAG", "INTJ", "UCP"}
# Auxiliaries, and the verbs of fillers such as "you know".
_NO_REPORT = re.compile(r"know|mean|see|to|am|is|are|was|were|be|do(es)?|did|ha(s|d|ve)|'\w+")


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
            path[0].tags.add(Tag.EXPLETIVE)
            antecedent.tags.add(Tag.COMPLEMENT)
        elif trace["kind"] == "ICH":
            antecedent.tags.add(Tag.ASIDE)
        elif trace["kind"] == "RNR":
            _right_node_raising(site, path, antecedent, parents[antecedent])
        elif trace["kind"] == "T" and _is_argument(site, path[0]):
            _extraction(site, path, antecedent, parents[antecedent])
    _restore_quotations(root)
    _prune(root)


def _lack_quotation(clause: Phrase, site: Phrase) -> None:
    """Makes a parenthetical an `S[dcl]/S[dcl]`. An inverted verb takes its subject first."""
    if clause.label == "SINV" and (subject := clause.tagged("SBJ")):
        clause.children.insert(clause.children.index(subject) + 1, site := Phrase("S"))
    site.label = "S"
    clause.tags.add(Tag.ASIDE)
    _make_gap(site, clause)


def _restore_quotations(root: Phrase) -> None:
    """Gives `, she said ,` the trace that it has in the Penn Treebank. MASC has `*?*` or none."""
    tokens = words(root)
    for aside in [phrase for phrase in descendants(root) if phrase.label == "PRN"]:
        clause = aside.child("S", "SINV")
        subject = clause and clause.tagged("SBJ")
        if not (clause and subject and words(subject)):
            continue
        inside = [word for word in words(clause) if not word.mark] or tokens
        before, after = tokens[: tokens.index(inside[0])], tokens[tokens.index(inside[-1]) + 1 :]
        if all(word.mark for word in before) or not after or after[0].mark != ",":
            continue
        if not any(part.binder for part in descendants(clause)) and (site := _elided(clause)):
            _lack_quotation(clause, site)


def _elided(clause: Phrase) -> Phrase | None:
    """The place of the clause that the main verb lacks, if it lacks one."""
    verb_phrase = clause
    while lower := verb_phrase.child("VP"):
        verb_phrase = lower
    verb = verb_phrase.child(*VERBS)
    if verb is None or verb.label == "MD" or _NO_REPORT.fullmatch(verb.text):
        return None
    at = verb_phrase.children.index(verb) + 1
    following = verb_phrase.children[at:]
    if all(child.mark or child.label in ("ADVP", "PRT") for child in following):
        verb_phrase.children.insert(at, site := Phrase("S"))
        return site
    return next((c for c in following if c.label in _OBJECTS - {"NP"} and not words(c)), None)


def _is_argument(site: Phrase, parent: Phrase) -> bool:
    if site.tags & {"SBJ", "PRD"}:
        return True
    if site.is_adverbial or parent.label not in ("VP", "PP", "SQ", "ADJP"):
        return False
    return site.label in _OBJECTS


def _make_gap(site: Phrase, binder: Phrase, filler: Phrase | None = None) -> None:
    site.children, site.binder, site.filler = [], binder, filler


def _passive(site: Phrase, path: list[Phrase]) -> None:
    if site.label != "NP":
        return
    verb_phrase = next((phrase for phrase in path[:2] if phrase.label == "VP"), None)
    if verb_phrase and verb_phrase.child("VBN", "VBD"):
        if "SBJ" not in site.tags:
            verb_phrase.tags.add(Tag.PASSIVE)
        if path[0].label == "PP":  # A stranded preposition, as in "it was paid for".
            _make_gap(site, verb_phrase)


def _right_node_raising(site: Phrase, path: list[Phrase], filler: Phrase, binder: Phrase) -> None:
    if binder not in path[1:] or filler in path:
        return
    if site.label == filler.label == "NML" and binder is path[1]:
        path[0].tags.add(Tag.HEADLESS)
    elif _is_argument(site, path[0]) and "SBJ" not in site.tags:
        filler.tags.add(Tag.FILLER)
        _make_gap(site, binder, filler)


def _extraction(site: Phrase, path: list[Phrase], filler: Phrase, binder: Phrase) -> None:
    if filler in path:  # A parenthetical such as "he said" lacks the clause around it.
        clause = next((phrase for phrase in path if phrase.label in CLAUSES), filler)
        if clause is not filler and site.label != "NP":
            _lack_quotation(clause, site)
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
            filler.tags.add(Tag.COMPLEMENT)
        else:
            filler.tags.add(Tag.FILLER)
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
