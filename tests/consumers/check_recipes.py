"""The programs that the docs show, run as they stand there."""

import json
import re
import runpy
import subprocess
import sys
from xml.etree import ElementTree

from lambeq import AtomicType

from tests.commands import ROOT


def program(page, folder):
    text = (ROOT / "docs" / page).read_text("utf-8")
    (path := folder / "program.py").write_text(
        "".join(re.findall(r"```python\n(.*?)```", text, re.S))
    )
    return path


def test_the_tutorial_mends_a_wrong_parse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(str(program("semantics.md", tmp_path)))
    before, after = (str(names[name].supertags[5]) for name in ("first", "mended"))
    assert before != after == r"(NP\NP)/NP"
    assert names["diagram"].cod == AtomicType.SENTENCE
    lemmas = [token.get("base") for token in ElementTree.parse("sentences.xml").iter("token")]
    assert lemmas[2:7] == ["slice", "the", "loaf", "with", "seed"]


def test_dask_gives_a_line_for_each_line(tmp_path):
    (tmp_path / "corpus").mkdir()
    for name, text in {"a": "Owls hunt.\n\nMice hide.\n", "b": "Cats sleep.\n"}.items():
        (tmp_path / "corpus" / f"{name}.txt").write_text(text)
    subprocess.run([sys.executable, program("scaling.md", tmp_path)], cwd=tmp_path, check=True)
    files = [path.read_text().splitlines() for path in sorted(tmp_path.glob("parses/*.jsonl"))]
    firsts = [[line and json.loads(line)["tokens"][0]["word"] for line in each] for each in files]
    assert firsts == [["Owls", "", "Mice"], ["Cats"]]
