"""Heads, complements and adjuncts."""

from collections.abc import Set

from xccg.treebank.conversion.phrase import CLAUSES, NOUNS, VERBS, WH_PHRASES, Phrase, Tag

_ADJECTIVES = frozenset({"JJ", "JJR", "JJS", "VBN", "VBG", "ADJP"})
_ADVERBS = frozenset({"RB", "RBR", "RBS", "ADVP", "RP"})
_WH_WORDS = frozenset({"WRB", "WP", "WDT", "WP$"})
_PREDICATE = frozenset({"PRD"})
_FIRST, _LAST = 0, -1

# For each label, the classes of child to look for in turn, and which of several to take.
_HEAD_RULES: dict[str, list[tuple[Set[str], int]]] = {
    "S": [(VERBS, _FIRST), ({"VP"}, _FIRST), (_PREDICATE, _LAST), (CLAUSES, _FIRST)],
    "SINV": [(VERBS, _FIRST), ({"VP"}, _FIRST), (CLAUSES, _LAST)],
    "SQ": [(VERBS, _FIRST), ({"VP"}, _FIRST), (_PREDICATE, _LAST), ({"SQ"}, _LAST)],
    "SBARQ": [(WH_PHRASES, _FIRST), ({"SBARQ"}, _FIRST), (CLAUSES, _FIRST)],
    "SBAR": [(WH_PHRASES, _FIRST), ({"IN", "TO", "DT", "WDT"}, _LAST), ({"SBAR"}, _FIRST),
             ({"RB", "VBN", "VBG"}, _LAST), (CLAUSES, _FIRST)],
    "VP": [(VERBS, _FIRST), ({"VP"}, _FIRST), (NOUNS | {"JJ", "POS", "IN", "SYM"}, _FIRST)],
    "PP": [({"IN", "TO"}, _FIRST), ({"VBG", "VBN", "RP", "SYM", "CC", "FW"}, _FIRST),
           ({"PP"}, _FIRST), ({"RB", "JJ"}, _LAST)],
    "NP": [({"NP"}, _FIRST)],
    "NML": [(NOUNS | {"FW", "ADD", "PRP"}, _LAST), ({"CD", "QP", "SYM"}, _LAST),
            (_ADJECTIVES, _LAST)],
    "ADJP": [(_ADJECTIVES - {"ADJP"}, _LAST), ({"ADJP"}, _FIRST), (NOUNS | {"CD", "QP"}, _LAST),
             (_ADVERBS, _LAST)],
    "ADVP": [(_ADVERBS - {"ADVP"}, _LAST), ({"IN"}, _FIRST), (_ADJECTIVES, _LAST),
             ({"ADVP"}, _FIRST)],
    "QP": [({"CD", "QP", "NP", "DT", "PDT", "JJ", "JJR", "NN", "NNS"}, _LAST)],
    "WHNP": [({"WHNP", "NP"}, _FIRST)],
    "WHPP": [({"IN", "TO"}, _FIRST)],
    "WHADVP": [(_WH_WORDS | WH_PHRASES, _FIRST)],
    "WHADJP": [(_WH_WORDS | WH_PHRASES, _FIRST)],
}  # fmt: skip
_FRAGMENT_HEADS = [
    CLAUSES,
    {"VP"},
    WH_PHRASES,
    _PREDICATE,
    {"NP", "FRAG", "ADJP", "UCP"},
    {"PP", "SBAR"},
]
_HEAD_FINAL = frozenset({"NML", "QP", "NUM", "CONJP", "ADJP", "ADVP", "INTJ"})

_OBJECTS = CLAUSES | {"NP", "VP", "SBAR", "ADJP", "UCP", "FRAG", "NML", "QP"}
_COMPLEMENT_TAGS = frozenset({"CLR", "DTV", "PRD", "PUT"})


def find_head(phrase: Phrase) -> Phrase:
    content = phrase.content or phrase.children
    if len(content) == 1 or Tag.COORDINATION in phrase.tags:
        return content[0]
    is_superlative = content[1].label in ("JJS", "RBS") or content[1].text in ("least", "most")
    if phrase.label in ("ADVP", "PP") and content[0].text == "at" and is_superlative:
        content[1].tags.add(Tag.COMPLEMENT)
        return content[0]
    spoken = [child for child in content if not child.binder] or content
    candidates = [
        c for c in spoken if not c.tags & {Tag.ASIDE, Tag.FILLER, Tag.COMPLEMENT, Tag.COMPOUND}
    ] or spoken
    for child in candidates:
        if child.label == phrase.label in ("VP", "PP", "SBAR", "SQ") and _coordinates_words(child):
            return child
    rules = _HEAD_RULES.get(phrase.label, [])
    if phrase.label not in _HEAD_FINAL:
        rules = [*rules, *((wanted, _FIRST) for wanted in _FRAGMENT_HEADS)]
    for wanted, which in rules:
        if found := [c for c in candidates if c.label in wanted or not c.tags.isdisjoint(wanted)]:
            plain = [child for child in found if not child.is_adverbial]
            return (plain or found)[which]
    phrases = [c for c in candidates if c.label not in ("CC", "INTJ", "UH")] or candidates
    return phrases[_LAST if phrase.label in _HEAD_FINAL else _FIRST]


def _coordinates_words(phrase: Phrase) -> bool:
    return Tag.COORDINATION in phrase.tags and bool(phrase.children[0].word)


def head_word(phrase: Phrase) -> Phrase:
    while phrase.head:
        phrase = phrase.head
    return phrase


def complements(phrase: Phrase) -> list[Phrase]:
    """The children that the head takes as arguments. The others are adjuncts, or fill gaps."""
    assert phrase.head
    found: list[Phrase] = []
    at = phrase.children.index(phrase.head)
    for i, child in enumerate(phrase.children):
        if i == at or child.mark or Tag.FILLER in child.tags:
            continue
        if Tag.COMPLEMENT in child.tags or child.binder:
            is_complement = True
        elif child.holds_gap and i > at:
            is_complement = phrase.label != "NP"
        elif Tag.ASIDE in child.tags:
            is_complement = False
        elif i < at:
            is_complement = _is_left_complement(phrase, child)
        else:
            taken = [other for other in found if phrase.children.index(other) > at]
            is_complement = _is_right_complement(phrase, child, taken, phrase.children[i - 1])
        if is_complement:
            found.append(child)
    return found


def _is_left_complement(phrase: Phrase, child: Phrase) -> bool:
    assert phrase.head
    if phrase.label in CLAUSES:
        is_verbal = phrase.head.label == "VP" or phrase.head.label in VERBS
        fronted = phrase.label == "SINV" and "PRD" in child.tags
        subjects = [other for other in phrase.children if "SBJ" in other.tags]
        return fronted or (child in subjects[-1:] and (is_verbal or is_small_clause(phrase)))
    # A measure phrase, as in "two years ago" and "five feet tall".
    takes_measure = phrase.label in ("ADVP", "ADJP", "PP", "SBAR") and bool(phrase.head.word)
    return takes_measure and child.label == "NP"


def is_small_clause(phrase: Phrase) -> bool:
    return phrase.head is not None and "PRD" in phrase.head.tags and bool(phrase.tagged("SBJ"))


def _is_right_complement(
    phrase: Phrase, child: Phrase, taken: list[Phrase], previous: Phrase
) -> bool:
    head = phrase.head
    assert head
    if phrase.label in CLAUSES and "SBJ" in child.tags:
        return True
    if head.label in WH_PHRASES and phrase.label not in WH_PHRASES:
        return not taken and (child.label in _OBJECTS or not child.is_adverbial) and not child.word
    if phrase.label in ("WHADJP", "WHADVP"):
        return not taken and child.label in _ADJECTIVES | _ADVERBS
    if phrase.label in ("ADJP", "ADVP"):
        return not taken and not previous.mark and _completes_adjective(phrase, child)
    if not (head.word or _coordinates_words(head)):
        return False
    if phrase.label in ("PP", "WHPP", "SBAR"):
        is_last = child is phrase.content[-1]
        return not taken and (is_last or child.label in _OBJECTS | {"PP", "WHNP"})
    if phrase.label == "VP" or phrase.label in CLAUSES:
        return _completes_verb(child, taken, previous)
    return False


def _completes_adjective(phrase: Phrase, child: Phrase) -> bool:
    if child.is_adverbial or head_word(child).text in ("than", "as", "because", "if", "by"):
        return False
    if phrase.label == "ADVP":
        return child.label in ("PP", "NP") or (child.label == "SBAR" and bool(child.child("IN")))
    return child.label in ("PP", "S", "SBAR", "NP")


def _completes_verb(child: Phrase, taken: list[Phrase], previous: Phrase) -> bool:
    if "PRD" in child.tags:
        return True
    if child.label in ("PP", "ADVP"):
        return bool(child.tags & _COMPLEMENT_TAGS) and not child.tagged("LGS")
    if child.is_adverbial or len(taken) >= 3:
        return False
    if child.label == "INTJ":
        return not taken and previous.mark == "LQU"
    if child.label == "SBAR" and (opener := child.child("IN")) and "NOM" not in child.tags:
        return opener.text in ("that", "whether", "if", "for", "like") or "CLR" in child.tags
    return child.label in _OBJECTS
