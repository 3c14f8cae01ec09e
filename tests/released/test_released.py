"""Models that earlier releases saved, with the parses that those releases gave."""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SCORE = re.compile(r"(?<=log probability=)\S+")


@pytest.mark.parametrize("model", sorted(path.stem for path in HERE.glob("format-*.auto")))
def test_it_loads_and_gives_the_same_parses(command, model):
    flags = f"--model={HERE / model}", "--input=tokens", "--beam=16", "--nbest=2", "--plain"
    status, parses, messages = command("parse", *flags, HERE / "sentences.txt")
    expected = (HERE / f"{model}.auto").read_text()
    assert (status, messages, SCORE.sub("", parses)) == (0, "", SCORE.sub("", expected))
    scores = [list(map(float, SCORE.findall(text))) for text in (parses, expected)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3)
