import json

from xccg.formats.penn import format_penn
from xccg.pipeline import storage
from xccg.pipeline.cvg.parser import load
from xccg.text.forms import is_peculiar


def test_the_bundled_model_is_small_private_and_parses_english():
    folder = storage.BUNDLED_MODELS / "cvg"
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 10_000_000
    forms = json.loads((folder / "grammar.json").read_text("utf-8"))["forms"]
    assert not any(is_peculiar(form) for form in forms if not form.startswith(" "))
    [[best]] = load().parse([["The", "dog", "chased", "a", "cat", "."]])
    assert format_penn(best.tree) == (
        "(TOP (S (NP (DT The) (NN dog)) (VP (VBD chased) (NP (DT a) (NN cat))) (. .)))"
    )
