"""Neural CCG and constituency parsing in JAX. `docs/parsing.md` describes the public API."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, overload

from xccg.errors import XccgError

if TYPE_CHECKING:
    from xccg.ccg.parser import Parser
    from xccg.constituency.parser import CvgParser
    from xccg.logic.inference import Verdict

__all__ = ["XccgError", "entail", "load"]


@overload
def load(
    model: Literal["ccg", "large"] | None = None,
    *,
    base: str | Path | None = None,
    dtype: str = "float32",
    engine: str = "auto",
) -> Parser: ...
@overload
def load(model: Literal["cvg"], *, engine: str = "auto") -> CvgParser: ...
@overload
def load(
    model: str | Path,
    *,
    base: str | Path | None = None,
    dtype: str = "float32",
    engine: str = "auto",
) -> Parser | CvgParser: ...
def load(
    model: str | Path | None = None,
    *,
    base: str | Path | None = None,
    dtype: str = "float32",
    engine: str = "auto",
) -> Parser | CvgParser:
    """Opens a parser.

    Args:
        model: A model or work directory, or a bundled model: `ccg` (the default), `large` or `cvg`.
        base: A folder with the pretrained encoder under a model such as `large`, which otherwise
            comes from the Hugging Face Hub.
        dtype: `bfloat16` rounds the products of a CCG model's encoder.
        engine: `jax` always runs the networks in JAX. `auto` takes the faster CPU loops wherever
            they are known to agree with it.
    """
    from xccg import api  # Not above, or `xccg --help` would import JAX.

    return api.load(model, base, dtype, engine)


def entail(
    premises: Sequence[str] | str,
    hypothesis: str,
    *,
    parser: Parser | None = None,
    wordnet: str | Path | None = None,
    axioms: str | Path | None = None,
    lexicon: str | Path | None = None,
    timeout: float = 5,
    explain: bool = False,
    scenes: bool = False,
) -> Verdict:
    """Decides whether premises prove a hypothesis or its negation. It needs the extra `logic`.

    Args:
        premises: English texts, each of one sentence or more.
        hypothesis: Another.
        parser: A CCG parser from `load`. The default one is loaded once, and kept.
        wordnet: WordNet's folder, for its synonyms, hypernyms and antonyms.
        axioms: A file of formulas that always hold, one on each line.
        lexicon: A file of templates, which are tried before the bundled ones.
        timeout: The seconds that the prover has.
        explain: Whether the verdict has its formulas, and an `unknown` its countermodel.
        scenes: Whether *a dog is not running* contradicts *a dog is running*.
    """
    from xccg import entailment  # Not above, or `xccg --help` would import JAX.

    problem = entailment.problem(premises, hypothesis)
    lexicons = [lexicon] if lexicon else []
    reasoner = entailment.reasoner(wordnet, axioms, lexicons, timeout, explain, scenes)
    [verdict] = entailment.decide([problem], parser or entailment.default_parser(), reasoner)
    return verdict
