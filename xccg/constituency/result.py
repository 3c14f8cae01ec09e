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
    """One constituency analysis of one sentence.

    `print` shows it as an indented tree, and it unpacks as `tree, score, complete`.

    Attributes:
        tree (Tree): The tree, whose root has the label `TOP`.
        score (float): The model's score, where higher is better. It compares the trees of one
            sentence.
        complete (bool): False if the sentence was parsed in pieces, if the grammar has no tree for
            it, or if the tree lacks the root that you asked for.
        id: The sentence's id.
        tokens: The sentence's words and punctuation marks.
        offsets: Where each token starts and ends in the text, in characters. It is `None` if the
            input was a list of tokens.
        record: The id of the JSONL record that held the sentence, if one did.

    Examples:
        >>> tree, score, complete = parse
        >>> tree.label, complete
        ('TOP', True)
    """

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
        """Writes the parse in one of the output formats.

        Args:
            name: The name of the format, which is `penn` or `json`.

        Returns:
            The text that `xccg parse --format NAME` prints for this parse alone.

        Raises:
            XccgError: There is no format of that name.

        Examples:
            >>> print(parse.format("penn"))
            (TOP (S (NP (DT The) (NN owl)) (VP (VBD caught) (NP (DT a) (NN mouse))) (. .)))
        """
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
