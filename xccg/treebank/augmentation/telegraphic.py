"""Text that edited prose lacks: commands, headlines, and sentences typed without care.

Unlike the other kinds, these come with their capitals and marks, or without them on purpose.
"""

from dataclasses import replace

from xccg.grammar.derivation import Derivation, Node, leaves
from xccg.treebank.augmentation.arguments import action
from xccg.treebank.augmentation.building import NP, YOU, forward, modified, word
from xccg.treebank.augmentation.clauses import Clause, read_clause
from xccg.treebank.augmentation.nouns import PERSONAL, head, is_name, is_time, key, nominal
from xccg.treebank.augmentation.relatives import object_relative, subject_relative
from xccg.treebank.augmentation.stock import Stock
from xccg.treebank.augmentation.styles import (
    lower_case,
    respelt,
    title_case,
    without_articles,
    without_final_mark,
)

_SIMPLE = ("", "NP", "PP", "NP PP", r"S[adj]\NP", r"S[to]\NP")
"""The frames that stay whole in a short clause."""


def _styled(
    stock: Stock, sentence: Derivation, bare: float, unmarked: float, lower: float = 0
) -> Derivation:
    """By these chances without its articles, without its final mark, and in lower case."""
    for style, chance in (
        (without_articles, bare),
        (without_final_mark, unmarked),
        (lower_case, lower),
    ):
        sentence = style(sentence) if stock.chance(chance) else sentence
    return sentence


def _imperative(stock: Stock, deed: Clause) -> Derivation:
    phrase = deed.untensed("b").predicate()
    phrase = respelt(phrase, lambda _, leaf: "your" if leaf.pos == "PRP$" else leaf.word)
    if stock.chance(0.06):
        do_not = modified(word("VP[b]/VP[b]", "do", "VB"), word(r"VP\VP", "not", "RB"))
        phrase = forward(do_not, phrase)
    return forward(word("VP/VP", "please", "UH"), phrase) if stock.chance(0.06) else phrase


def command(stock: Stock) -> Derivation | None:
    """*Sell the house.*, *Sell house*"""
    deed = action(stock)
    # A command is mistaken for a noun phrase if its verb can be a noun.
    if not deed or not (stock.lexicon.tagged[deed.verbs[-1].base, "NN"] or stock.chance(0.4)):
        return None
    return _styled(stock, stock.sentence(_imperative(stock, deed)), 0.55, 0.4, 0.2)


def conditional_command(stock: Stock) -> Derivation | None:
    """*If the house is empty sell the house.* The two have a noun in common."""
    if not (deed := action(stock)):
        return None
    role = stock.rng.choice(("subject", "subject", "object"))
    if not (related := stock.index[role, key(deed.complements[0])]):
        return None
    condition = stock.varied(stock.rng.choice(related), 0)
    if key(condition.subject) in PERSONAL:
        condition = replace(condition, subject=YOU)
    if not condition.verbs[0].pos.startswith("VB") or is_name(condition.subject):
        return None
    if (
        condition.verbs[-1].base == deed.verbs[-1].base
        or len(condition.words()) > 6
        or condition.frame not in _SIMPLE
    ):
        return None
    text, pos = stock.rng.choice((("if", "IN"), ("if", "IN"), ("when", "WRB")))
    opener = word("(VP/VP)/S[dcl]", text, pos)
    whole = forward(opener, condition.present().statement(), _imperative(stock, deed))
    return _styled(stock, stock.sentence(whole), 0.35, 0.3, 0.15)


def _impersonal(phrase: Derivation) -> bool:
    """Whether it has no pronoun, no comma, and no determiner but an article."""
    return not any(
        leaf.pos in ("PRP", "PRP$", ",")
        or (leaf.pos == "DT" and leaf.word.lower() not in ("a", "an", "the"))
        for leaf in leaves(phrase)
    )


def _as_headline(stock: Stock, phrase: Derivation | None) -> Derivation | None:
    if not phrase or not _impersonal(phrase) or len(leaves(phrase)) > 13:
        return None
    line = _styled(stock, stock.sentence(phrase), 0.9, 0.9)
    return title_case(line) if stock.chance(0.7) else line


def _as_news(clause: Clause | None) -> Derivation | None:
    """The clause in the simple present, in which a headline tells what has happened."""
    if not clause or clause.copular or not (clause.complements or clause.adjuncts):
        return None
    main, dated = clause.verbs[-1], any(map(is_time, clause.adjuncts))
    if (
        dated
        or main.feature not in ("dcl", "pt")
        or main.base == "have"
        or clause.frame not in _SIMPLE
    ):
        return None
    return replace(clause, verbs=clause.verbs[-1:]).present().statement()


def headline(stock: Stock) -> Derivation | None:
    """*Mayor Sells House in Lyon*"""
    return _as_headline(stock, _as_news(stock.varied(stock.clause(), 0.3)))


def headline_with_relative(stock: Stock) -> Derivation | None:
    """*Mayor Who Sold House Writes Book*"""
    statement = (subject_relative if stock.chance(0.75) else object_relative)(stock)
    clause = read_clause(statement) if isinstance(statement, Node) else None
    return _as_headline(stock, _as_news(clause))


def title(stock: Stock) -> Derivation | None:
    """*Sale of House in Lyon*. Without these, every line in this style would have a verb."""
    phrase = stock.rng.choice(stock.phrases)
    parts = nominal(phrase)
    return _as_headline(stock, phrase) if parts and not is_name(phrase) else None


def terse(stock: Stock) -> Derivation | None:
    """*mayor sells house*: a short predicate, after a noun from another sentence."""
    clause, parts = stock.varied(stock.clause(), 0), nominal(stock.rng.choice(stock.phrases))
    if not parts or len(clause.verbs) > 1 or clause.copular or clause.frame not in _SIMPLE:
        return None
    statement = replace(clause, subject=Node(NP, (parts.noun,))).statement()
    if (
        len(leaves(statement)) > 7
        or head(parts.noun).pos not in ("NN", "NNS")
        or not _impersonal(statement)
    ):
        return None
    sentence = without_articles(stock.sentence(statement))
    return lower_case(without_final_mark(sentence)) if stock.chance(0.5) else sentence


def _if_changed(sentence: Derivation, altered: Derivation) -> Derivation | None:
    return None if altered == sentence else altered


def articleless(stock: Stock) -> Derivation | None:
    """A sentence of the treebank, as a note or a log would have it."""
    sentence = stock.rng.choice(stock.sentences)
    bare = _if_changed(sentence, without_articles(sentence))
    return bare and _styled(stock, bare, 0, 0.4, 0.2)


def careless(stock: Stock, sentence: Derivation | None = None) -> Derivation | None:
    """This sentence or one of the treebank, in lower case or without its final mark, or both."""
    sentence = sentence or stock.rng.choice(stock.sentences)
    return _if_changed(sentence, _styled(stock, sentence, 0, 0.7, 0.7))
