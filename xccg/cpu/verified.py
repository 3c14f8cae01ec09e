"""Which source files differ from those with which the loops were last shown to agree.

`launch/verify_loops.sh` compares the two engines, and then records the files by running this one.
"""

import json
import re
from pathlib import Path

from xccg.checksums import short

_PACKAGE = Path(__file__).parents[1]
_RECORD = Path(__file__).with_suffix(".json")
_FOLDERS = "cpu", "layers", "search", "shift_reduce", "tagger"
_FILES = "ccg/decoding.py", "ccg/design.py", "ccg/joint/design.py", "encoding.py", "kernels.py"
_NOT_IN_THE_LOOPS = re.compile(
    r".*/(candidates|counts|greedy|links|losses|network|objectives?|rules)\.py"
)
_COMMENTS = re.compile(r'^\s*(r?"""(?s:.*?)"""|#.*|)[ \t]*\n', re.MULTILINE)


def _checksums() -> dict[str, str]:
    paths = [path for folder in _FOLDERS for path in (_PACKAGE / folder).glob("[!._]*.py")]
    names = sorted([*(path.relative_to(_PACKAGE).as_posix() for path in paths), *_FILES])
    return {
        name: short(_COMMENTS.sub("", (_PACKAGE / name).read_text("utf-8")))
        for name in names
        if not _NOT_IN_THE_LOOPS.fullmatch(name)
    }


_IMPORTED = _checksums()


def edited_files() -> list[str]:
    """Those that differ now, or did at import. Docstrings and lines of comment do not count."""
    recorded = json.loads(_RECORD.read_text("utf-8"))
    seen = *_IMPORTED.items(), *_checksums().items()
    return sorted({name for name, checksum in seen if recorded.get(name) != checksum})


if __name__ == "__main__":
    _RECORD.write_text(json.dumps(_IMPORTED, indent=2) + "\n", "utf-8")
