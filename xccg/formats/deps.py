"""C&C's dependency format: a line for each dependency, the tagged words, then a blank line."""

from xccg.grammar.coindexation import Conventions
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import Sentence, leaves


def format_deps(sentence: Sentence, conventions: Conventions) -> str:
    """The scored dependencies, with plain categories. Words count from 1."""
    tokens = leaves(sentence.derivation)
    names = [f"{leaf.word}_{i}" for i, leaf in enumerate(tokens, 1)]
    lines = [
        f"{names[d.predicate]} {d.category} {d.slot} {names[d.argument]} {d.rule}"
        for d in extract(sentence.derivation, conventions)
    ]
    tagged = " ".join(f"{leaf.word}|{leaf.pos}|{leaf.category}" for leaf in tokens)
    return "\n".join([*lines, f"<c> {tagged}", "", ""])
