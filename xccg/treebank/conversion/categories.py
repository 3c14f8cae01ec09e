"""The category that a phrase has as an argument, and the categories of its modifiers."""

import functools

from xccg.grammar.category import (
    Atom,
    Category,
    Functor,
    featureless,
    is_modifier,
    map_atoms,
    parse_category,
    positions,
)
from xccg.grammar.combinators import MAX_DEGREE
from xccg.treebank.conversion.heads import head_word, is_small_clause
from xccg.treebank.conversion.phrase import CLAUSES, SUPERLATIVES, VERBS, WH_PHRASES, Phrase, Tag

N, NP, PP, S = Atom("N"), Atom("NP"), Atom("PP"), Atom("S")
VP = parse_category(r"S\NP")
ADJECTIVE = parse_category(r"S[adj]\NP")
DETERMINER = parse_category("NP[nb]/N")

_BY_LABEL: dict[str, Category] = {
    "PP": PP, "WHPP": PP, "IN": PP, "NML": N, "NUM": Atom("N", "num"),
    "INTJ": Atom("S", "intj"), "UH": Atom("S", "intj"),
    "JJS": parse_category(r"S[asup]\NP"), "RBS": parse_category(r"S[asup]\NP"),
    **dict.fromkeys(["ADJP", "ADVP", "PRT", "JJ", "JJR", "RB", "RBR", "RP"], ADJECTIVE),
}  # fmt: skip
_VERB_FORMS = {"VB": "b", "TO": "to", "VBG": "ng", "VBN": "pss"}


def own_category(phrase: Phrase) -> Category:
    """The category of a phrase as an argument or a root, leaving aside any gap in it."""
    head = phrase.head
    if phrase.mark:
        return Atom(phrase.mark)
    if phrase.filler:
        return own_category(phrase.filler)
    if phrase.label == "VP" or phrase.label in VERBS:
        return Functor(Atom("S", _verb_form(phrase)), "\\", NP)
    if phrase.text in SUPERLATIVES and Tag.COMPLEMENT in phrase.tags:
        return _BY_LABEL["JJS"]
    if phrase.label == "NML" and Tag.COMPLEMENT not in phrase.tags:
        return NP
    if phrase.label in _BY_LABEL:
        return _BY_LABEL[phrase.label]
    if head is None:
        return Atom("S", "dcl") if phrase.label in CLAUSES | {"SBAR"} else _noun_phrase(phrase)
    if phrase.label in ("NP", "WHNP", "QP"):
        return _noun_phrase(phrase)
    if Tag.CLEFT in phrase.tags:
        return Functor(NP, "\\", NP) if head.label in ("WHNP", "WHPP") else Atom("S", "em")
    if head.label in WH_PHRASES:
        if "NOM" in phrase.tags and head_word(head).text not in ("how", "why", "whether"):
            return NP
        return Atom("S", "qem" if phrase.label == "SBAR" else "wq")
    if phrase.label == "SBAR" and head.word:
        return _subordinate_clause(phrase, head)
    if phrase.label in CLAUSES and Tag.COORDINATION not in phrase.tags:
        return _clause(phrase, head)
    return own_category(head)


def _noun_phrase(phrase: Phrase) -> Category:
    if Tag.EXPLETIVE in phrase.tags:
        return Atom("NP", "expl")
    return Atom("NP", "thr") if head_word(phrase).label == "EX" else NP


def _verb_form(phrase: Phrase) -> str:
    verb, lowest = head_word(phrase), phrase
    while lowest.head and lowest.head.children and Tag.PASSIVE not in lowest.tags:
        lowest = lowest.head
    under_auxiliary = Tag.COMPLEMENT in phrase.tags and phrase.label == "VP"
    if verb.label == "VBN" or (verb.label == "VBD" and under_auxiliary):
        is_perfect = verb.text == "been" or (
            Tag.PERFECT in phrase.tags and Tag.PASSIVE not in lowest.tags
        )
        return "pt" if is_perfect else "pss"
    return _VERB_FORMS.get(verb.label, "b" if under_auxiliary else "dcl")


def _subordinate_clause(phrase: Phrase, opener: Phrase) -> Category:
    if Tag.HYPOTHETICAL in phrase.tags:
        return Atom("S", "poss")
    if opener.text == "that":
        return Atom("S", "bem" if phrase.tagged(Tag.SUBJUNCTIVE) else "em")
    feature = {"whether": "qem", "if": "qem", "for": "for"}.get(opener.text)
    return Atom("S", feature) if feature else PP


def _clause(phrase: Phrase, head: Phrase) -> Category:
    subject = phrase.tagged("SBJ")
    if is_small_clause(phrase):
        return Atom("S", "frg")
    if subject is None or not (head.label == "VP" or head.label in VERBS):
        return own_category(head)
    if phrase.label in ("SQ", "SBARQ") and head.word:
        return Atom("S", "q")
    before = phrase.children[: phrase.children.index(head)]
    if phrase.label == "SINV" and head.word and not any(Tag.COMPLEMENT in c.tags for c in before):
        return Atom("S", "inv")
    form = _verb_form(head)
    # A bare verb with a subject is more often a mistagged present tense than a subjunctive.
    return Atom("S", "dcl" if form == "b" and Tag.SUBJUNCTIVE not in phrase.tags else form)


def is_adjunct(category: Category) -> bool:
    """Whether it is a modifier, and not a verb whose complement happens to have its own form."""
    features = {part.feature for part in positions(category) if isinstance(part, Atom)}
    return is_modifier(category) and features <= {None, "adj"}


@functools.lru_cache(maxsize=1 << 12)
def modifier(modified: Category, slash: str, coarse: bool = False) -> Category:
    r"""The category that modifies `modified` from the side that `slash` looks away from.

    It leaves out the outer arguments, which composition passes on, so an adverb is
    `(S\NP)\(S\NP)` after any verb. A modifier of a modifier is written in full, but not one of
    those in turn, nor any if `coarse`.
    """
    base = modified
    for _ in range(MAX_DEGREE):
        if not isinstance(base, Functor) or featureless(base) == VP:
            break
        if is_adjunct(base) and not coarse and not is_adjunct(base.result):
            break
        if slash == "/" and base.slash == "\\":  # English has no forward crossed composition.
            break
        base = base.result
    keep = None if coarse else "adj"
    base = map_atoms(base, lambda atom: atom if atom.feature == keep else Atom(atom.name))
    return Functor(base, slash, base)
