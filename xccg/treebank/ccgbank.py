"""A treebank of derivations: one AUTO file, or CCGbank as the LDC lays it out."""

import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from xccg.errors import InputError, refuse
from xccg.formats.auto import is_auto, read_auto
from xccg.formats.parg import read_parg
from xccg.formats.penn import PENN_FILES, is_penn
from xccg.formats.readers import read_entries
from xccg.formats.textfile import peek, place
from xccg.grammar.coindexation import Dependency
from xccg.grammar.derivation import Sentence, leaves

SECTIONS = {"train": range(2, 22), "dev": range(1), "test": range(23, 24)}

OnError = Callable[[InputError], None]
Annotated = tuple[Sentence, list[Dependency] | None]
"""A sentence and the treebank's own dependencies for it, if it has any on file."""

_FOR_TREES = (
    "make CCG derivations of them with `xccg convert --to auto`, "
    "or train the constituency parser with `--config configs/cvg/default.toml`"
)
_log = logging.getLogger(__name__)


def read_treebank(path: str | Path, split: str, on_error: OnError | None = None) -> list[Annotated]:
    """Reads an AUTO file whole, or one split of a folder.

    The folder is CCGbank's root, its `data` or its `data/AUTO`, or else holds `train.auto`,
    `dev.auto` and `test.auto`. A malformed sentence raises `InputError`, or is skipped and handed
    to `on_error` if that is given.
    """
    if split not in SECTIONS:
        raise InputError(path, f"no split '{split}'; choose from {', '.join(SECTIONS)}")
    if Path(path).is_dir():
        folder = Path(path)
        path = folder / f"{split}.auto"
        if not path.exists():
            return _read_sections(_auto_folder(folder, split), split, on_error)
    file = peek(path)
    if is_penn(file.first):
        raise InputError(place(path), f"holds Penn-style trees; {_FOR_TREES}")
    if file.first and not is_auto(file.first) and read_entries(file):
        raise InputError(place(path), "is not in AUTO; rewrite it with `xccg convert --to auto`")
    return [(sentence, None) for sentence in read_auto(file, on_error)]


def _auto_folder(folder: Path, split: str) -> Path:
    for candidate in (folder / "data" / "AUTO", folder / "AUTO", folder):
        if any(candidate.glob("[0-9][0-9]/*.auto")):
            return candidate
    cause = f"holds neither {split}.auto nor CCGbank's data/AUTO/NN/*.auto"
    if any(folder.rglob(PENN_FILES)):
        cause += f", but Penn-style trees; {_FOR_TREES}"
    raise InputError(folder, cause)


def _read_sections(auto: Path, split: str, on_error: OnError | None) -> list[Annotated]:
    files = {f"{n:02}": sorted(auto.glob(f"{n:02}/[!.]*.auto")) for n in SECTIONS[split]}
    if missing := [section for section, paths in files.items() if not paths]:
        cause = f"the {split} split lacks section {', '.join(missing)}"
        if len(missing) == len(files):
            raise InputError(auto, cause)
        _log.warning("%s: %s", auto, cause)
    parg = auto / ".." / "PARG"
    sentences = [
        sentence
        for section, paths in files.items()
        for path in paths
        for sentence in _read_document(path, parg / section / f"{path.stem}.parg", on_error)
    ]
    if without := sum(dependencies is None for _, dependencies in sentences):
        message = (
            "%s: %d of %d sentences have no PARG block, so their dependencies come from their "
            "derivations"
        )
        _log.warning(message, auto, without, len(sentences))
    return sentences


def _read_document(auto: Path, parg: Path, on_error: OnError | None) -> Iterator[Annotated]:
    blocks = {block.id: block for block in read_parg(parg)} if parg.exists() else {}
    for sentence in read_auto(auto, on_error):
        block, length = blocks.get(sentence.id), len(leaves(sentence.derivation))
        if block is None or max(block.words, default=0) < length:
            yield sentence, block.dependencies if block else None
            continue
        cause = f"the PARG block does not fit its tree: {sentence.id} has only {length} words"
        (on_error or refuse)(InputError(block.place, cause))
