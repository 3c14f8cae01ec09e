"""Direct questions and wh-phrases."""

from xccg.grammar.tree import NULL
from xccg.treebank.conversion.phrase import VERBS, WH_PHRASES, Phrase, Tag, descendants, words

_COPULAS = frozenset({"is", "are", "was", "were", "am", "'s", "s", "'re", "'m"})
QUANTITIES = frozenset({"many", "much"})


def invert_copulas(root: Phrase) -> None:
    """In `what is X` and `where is X`, X is the subject and the gap is an NP after it.

    Treebanks are divided on which of the two is the subject. This runs before traces are resolved.
    """
    for question in descendants(root):
        wh_phrase, clause = question.child(*WH_PHRASES), question.child("SQ", "S")
        if question.label == "SBARQ" and wh_phrase and clause:
            _invert_copula(wh_phrase, clause)


def _invert_copula(wh_phrase: Phrase, clause: Phrase) -> None:
    children = clause.children
    if not clause.child(*VERBS) and (verb_phrase := clause.child("VP")):
        at = children.index(verb_phrase)
        children = [*children[:at], *verb_phrase.children, *children[at + 1 :]]
    flat = Phrase("SQ", list(children))
    verb, subject, predicate = flat.child(*VERBS), flat.tagged("SBJ"), flat.tagged("PRD")
    if not (verb and subject and predicate) or verb.text not in _COPULAS or subject is predicate:
        return
    if subject.child(NULL) and predicate.label == "NP" and words(predicate):
        flat.children.remove(subject)
        flat.children.insert(flat.children.index(predicate) + 1, subject)
        subject.tags, predicate.tags = {"PRD"}, {"SBJ"}
    elif not predicate.child(NULL) or children.index(subject) < children.index(verb):
        return
    elif any(word.text in ("where", "when") for word in words(wh_phrase)):
        predicate.label = "NP"
    clause.label, clause.children = "SQ", flat.children


def group_how_many(phrase: Phrase) -> None:
    """Brackets `how many` where the tree leaves it flat."""
    children = phrase.children
    if len(children) > 1 and children[0].text == "how" and children[1].text in QUANTITIES:
        how = children[0]
        phrase.group(0, 2, "WHADJP").head = how


def lower_postmodifiers(phrase: Phrase) -> None:
    """In `what kind of dog` and `how much of it`, the PP is inside the wh-word's argument."""
    children = phrase.children
    if len(children) > 1 and children[-1].label == "PP":
        if any(word.label.startswith("W") for word in words(children[-1])):
            return
        at = next(i for i, child in enumerate(children) if child.label == "PP")
        host = phrase if at > 1 else children[0]
        while len(host.children) == 1:
            host = host.children[0]
        if at == 0 or not host.children or Tag.COORDINATION in host.tags:
            return
        place = at - 1 if host is phrase else len(host.children) - 1
        argument = host.children[place]
        if argument.label == "NML" and Tag.COMPLEMENT in argument.tags:
            label = "NML"
        elif argument.text in QUANTITIES and host.label == "WHADJP":
            label = "NP"
        else:
            return
        host.children[place] = Phrase(
            label, [argument, *children[at:]], {Tag.COMPLEMENT}, head=argument
        )
        del children[at:]
