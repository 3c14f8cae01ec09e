"""Neural CCG and constituency parsing in JAX. `docs/api.md` lists the public names."""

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
    model: Literal["ccg", "large", "xlarge"] | None = None,
    *,
    base: str | Path | None = None,
    dtype: str = "auto",
    engine: str = "auto",
) -> Parser: ...
@overload
def load(
    model: Literal["cvg", "cvg-large"],
    *,
    base: str | Path | None = None,
    dtype: str = "auto",
    engine: str = "auto",
) -> CvgParser: ...
@overload
def load(
    model: str | Path,
    *,
    base: str | Path | None = None,
    dtype: str = "auto",
    engine: str = "auto",
) -> Parser | CvgParser: ...
def load(
    model: str | Path | None = None,
    *,
    base: str | Path | None = None,
    dtype: str = "auto",
    engine: str = "auto",
) -> Parser | CvgParser:
    """Opens a trained model, and returns a parser for it.

    Loading also turns on JAX's cache of compiled code, unless your program has set one.

    Args:
        model: The name of a bundled model, which is `ccg` (the default), `large`, `xlarge`, `cvg`
            or `cvg-large`. It may also be the path of a model directory, a work directory or a
            checkpoint.
        base: A folder with the pretrained encoder that a model such as `large` needs. By default,
            the encoder is downloaded from the Hugging Face Hub.
        dtype: The precision of the matrix products in the model's encoder, which is `float32` or
            `bfloat16`. The default, `auto`, is `bfloat16` only for a pretrained encoder on a CPU
            that has instructions for that type.
        engine: With `auto`, faster CPU loops replace the JAX code wherever they are known to give
            the same parses. With `jax`, the JAX code always runs.

    Returns:
        A `Parser` for a CCG model, or a `CvgParser` for a constituency model.

    Raises:
        XccgError: The model is missing or damaged, or an argument is wrong.

    Examples:
        >>> parser = xccg.load()
        >>> parser.parse("Owls hunt mice.")
        [[<Parse 1: S[dcl] 'Owls hunt mice .'>]]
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
    """Decides whether some premises prove a hypothesis, or prove its negation.

    It needs the extra `logic`.

    Args:
        premises: The English texts that are taken to be true. Each may have several sentences. A
            single string counts as one premise.
        hypothesis: The English text to prove.
        parser: A CCG parser from `load`. Without one, the default model is loaded once and kept.
        wordnet: The folder of WordNet's files. The proof may then use WordNet's synonyms, hypernyms
            and antonyms.
        axioms: A file of formulas that always hold, one on each line.
        lexicon: A file of word meanings, whose entries are tried before the bundled ones.
        timeout: How many seconds the prover may take.
        explain: Whether to add the formulas to the verdict, and a countermodel if the answer is
            `unknown`.
        scenes: Whether to read the texts as captions of one scene, so that *a dog is not running*
            contradicts *a dog is running*.

    Returns:
        The answer, with the premises and axioms that its proof used. A text that has no usable
            formula gives the answer `error`, and raises nothing.

    Raises:
        XccgError: An argument is wrong, or one of the files cannot be read.

    Examples:
        >>> xccg.entail(["Every owl hunts.", "Olga is an owl."], "Olga hunts.").answer
        'yes'
    """
    from xccg import entailment  # Not above, or `xccg --help` would import JAX.

    problem = entailment.problem(premises, hypothesis)
    lexicons = [lexicon] if lexicon else []
    reasoner = entailment.reasoner(wordnet, axioms, lexicons, timeout, explain, scenes)
    [verdict] = entailment.decide([problem], parser or entailment.default_parser(), reasoner)
    return verdict
