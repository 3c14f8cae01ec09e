"""A constituency parse, and its formats."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from xccg.errors import InputError
from xccg.formats.escaping import json_text
from xccg.formats.penn import format_penn, indent_penn
from xccg.formats.writers import FORMATS
from xccg.grammar.tree import Tree
from xccg.text.inputs import InputSentence

TREE_FORMATS = {"penn": FORMATS["tagged"], "json": FORMATS["json"]}
"""What stands around sentences, and for one without a parse: in `penn`, a blank line."""


class Scored(NamedTuple):
    tree: Tree
    score: float
    """Comparable only between the trees of one sentence."""
    complete: bool = True
    """False if it was parsed in pieces, the grammar has no tree for it, or its root is wrong."""


class Parse(Scored):
    """One tree of a sentence. It prints indented, and unpacks as `tree, score, complete`."""

    id: str
    tokens: Sequence[str]
    offsets: Sequence[tuple[int, int]] | None
    record: str | int | None

    @classmethod
    def of(cls, scored: Scored, sentence: InputSentence) -> Self:
        parse = cls(*scored)
        parse.id, parse.tokens = sentence.id, sentence.words
        parse.offsets, parse.record = sentence.offsets, sentence.record
        return parse

    def _replace(self, **changes: Any) -> Self:
        vars(parse := super()._replace(**changes)).update(vars(self))
        return parse

    def __str__(self) -> str:
        return indent_penn(self.tree)

    def format(self, name: str) -> str:
        """What `xccg parse --format NAME` prints for this parse alone."""
        if str(name) not in TREE_FORMATS:
            raise InputError(name, f"is not a format; choose from {', '.join(TREE_FORMATS)}")
        tree = format_penn(self.tree)
        if name == "penn":
            return f"{tree}\n"
        tokens: list[dict[str, Any]] = [{"word": word} for word in self.tokens]
        for token, (start, end) in zip(tokens, self.offsets or (), strict=False):
            token.update(start=start, end=end)
        names = {"id": self.id} | ({} if self.record is None else {"record": self.record})
        fields = {"score": self.score, "complete": self.complete, "tokens": tokens, "tree": tree}
        return json_text(names | fields) + "\n"
