"""Text that edited prose lacks: commands, headlines, and sentences typed without care.

Unlike the other kinds, these come with their capitals and marks, or without them on purpose.
"""

from dataclasses import replace

from xccg.grammar.derivation import Derivation, Node, leaves
from xccg.treebank.augmentation.arguments import action
from xccg.treebank.augmentation.building import NP, YOU, forward, modified, require, word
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
    styles = {without_articles: bare, without_final_mark: unmarked, lower_case: lower}
    for style, chance in styles.items():
        sentence = style(sentence) if stock.chance(chance) else sentence
    return sentence


def _imperative(stock: Stock, deed: Clause) -> Derivation:
    phrase = deed.untensed("b").predicate()
    phrase = respelt(phrase, lambda _, leaf: "your" if leaf.pos == "PRP$" else leaf.word)
    if stock.chance(0.06):
        do_not = modified(word("VP[b]/VP[b]", "do", "VB"), word(r"VP\VP", "not", "RB"))
        phrase = forward(do_not, phrase)
    return forward(word("VP/VP", "please", "UH"), phrase) if stock.chance(0.06) else phrase


def command(stock: Stock) -> Derivation:
    """*Sell the house.*, *Sell house*"""
    deed = action(stock)
    # A command is mistaken for a noun phrase if its verb can be a noun.
    require(stock.lexicon.tagged[deed.verbs[-1].base, "NN"] or stock.chance(0.4))
    return _styled(stock, stock.sentence(_imperative(stock, deed)), 0.55, 0.4, 0.2)


def conditional_command(stock: Stock) -> Derivation:
    """*If the house is empty sell the house.* The two have a noun in common."""
    deed, role = action(stock), stock.pick(("subject", "subject", "object"))
    condition = stock.varied(stock.pick(stock.index[role, key(deed.complements[0])]), 0)
    if key(condition.subject) in PERSONAL:
        condition = replace(condition, subject=YOU)
    require(condition.verbs[0].pos.startswith("VB") and not is_name(condition.subject))
    require(condition.verbs[-1].base != deed.verbs[-1].base)
    require(len(condition.words()) <= 6 and condition.frame in _SIMPLE)
    text, pos = stock.pick((("if", "IN"), ("if", "IN"), ("when", "WRB")))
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


def _as_headline(stock: Stock, phrase: Derivation) -> Derivation:
    require(_impersonal(phrase) and len(leaves(phrase)) <= 13)
    line = _styled(stock, stock.sentence(phrase), 0.9, 0.9)
    return title_case(line) if stock.chance(0.7) else line


def _as_news(clause: Clause) -> Derivation:
    """The clause in the simple present, in which a headline tells what has happened."""
    main = clause.verbs[-1]
    require(main.feature in ("dcl", "pt") and main.base not in ("be", "have"))
    require(clause.complements or clause.adjuncts)
    require(clause.frame in _SIMPLE and not any(map(is_time, clause.adjuncts)))
    return replace(clause, verbs=(main,)).present().statement()


def headline(stock: Stock) -> Derivation:
    """*Mayor Sells House in Lyon*"""
    return _as_headline(stock, _as_news(stock.varied_clause(0.3)))


def headline_with_relative(stock: Stock) -> Derivation:
    """*Mayor Who Sold House Writes Book*"""
    statement = (subject_relative if stock.chance(0.75) else object_relative)(stock)
    clause = read_clause(statement) if isinstance(statement, Node) else None
    return _as_headline(stock, _as_news(require(clause)))


def title(stock: Stock) -> Derivation:
    """*Sale of House in Lyon*. Without these, every line in this style would have a verb."""
    phrase = stock.pick(stock.phrases)
    require(nominal(phrase) and not is_name(phrase))
    return _as_headline(stock, phrase)


def terse(stock: Stock) -> Derivation:
    """*mayor sells house*: a short predicate, after a noun from another sentence."""
    clause, noun = stock.varied_clause(0), require(nominal(stock.pick(stock.phrases))).noun
    require(len(clause.verbs) == 1 and not clause.copular and clause.frame in _SIMPLE)
    require(head(noun).pos in ("NN", "NNS"))
    statement = replace(clause, subject=Node(NP, (noun,))).statement()
    require(len(leaves(statement)) <= 7 and _impersonal(statement))
    sentence = without_articles(stock.sentence(statement))
    return lower_case(without_final_mark(sentence)) if stock.chance(0.5) else sentence


def articleless(stock: Stock) -> Derivation:
    """A sentence of the treebank, as a note or a log would have it."""
    bare = without_articles(sentence := stock.pick(stock.sentences))
    require(bare != sentence)
    return _styled(stock, bare, 0, 0.4, 0.2)


def careless(stock: Stock, sentence: Derivation | None = None) -> Derivation:
    """This sentence or one of the treebank, in lower case or without its final mark, or both."""
    sentence = sentence or stock.pick(stock.sentences)
    styled = _styled(stock, sentence, 0, 0.7, 0.7)
    require(styled != sentence)
    return styled
