"""CCG derivations converted from Universal Dependencies (Tran and Miyao 2022)."""

import logging
import re
from pathlib import Path

from xccg.errors import InputError
from xccg.treebank.download import Remote

_log = logging.getLogger(__name__)

CREDIT = "ud2ccg (Tran and Miyao 2022), converted from Universal Dependencies 2.9"
ENGLISH, SWEDISH = "en_ewt", "sv_talbanken"
_SOURCE = (
    "https://raw.githubusercontent.com/mynlp/ud2ccg/f3b3b4aa53fe5ad19be4440df317cd0bb25531da"
    "/data/ud-treebanks-v2.9-converted-20220110"
)
ARCHIVES = {
    ENGLISH: Remote(
        f"{_SOURCE}/UD_English-EWT.tar.gz",
        "7587b0db707fa0df4ff6bf5c1eda0b14c025ff20188e23fa5f35566bfbe5b474",
    ),
    SWEDISH: Remote(
        f"{_SOURCE}/UD_Swedish-Talbanken.tar.gz",
        "b052c892efe6fd3ed7b95492ee04997e8d51730e1b5408c540ce70d81dddb7fb",
    ),
}
_SPLITS = ("train", "dev", "test")
_FILE = re.compile(r"(?P<treebank>\w+)-ud-(?P<split>train|dev|test)\.auto")


def lay_out(folder: Path, treebank: str | None = None) -> dict[str, bytes]:
    """A treebank's splits, unchanged. By default it is the folder's only one, or else English."""
    found: dict[str, dict[str, Path]] = {}
    for path in sorted(folder.rglob("*.auto")):
        if match := _FILE.fullmatch(path.name):
            found.setdefault(match["treebank"], {})[match["split"]] = path
    treebank = treebank or (next(iter(found)) if len(found) == 1 else ENGLISH)
    if treebank not in found:
        others = f", only {', '.join(sorted(found))}" if found else ""
        raise InputError(folder, f"holds no file named like {treebank}-ud-train.auto{others}")
    paths = found[treebank]
    if missing := [split for split in _SPLITS if split not in paths]:
        if treebank in ARCHIVES:
            raise InputError(folder, f"lacks {treebank}-ud-{missing[0]}.auto")
        _log.warning("%s has no %s split", treebank, " or ".join(missing))
    return {f"{split}.auto": paths[split].read_bytes() for split in _SPLITS if split in paths}
