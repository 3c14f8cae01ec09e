import json
import sys

import numpy as np
import pytest

from xccg.errors import InputError, XccgError
from xccg.pretrained.source import load_pretrained


def test_older_names_give_the_same_parameters(checkpoint, tensors):
    from safetensors.numpy import save_file

    _, expected, _ = load_pretrained(checkpoint)
    older = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): value
        for name, value in tensors.items()
    }
    save_file(older, checkpoint / "model.safetensors")
    np.testing.assert_equal(load_pretrained(str(checkpoint))[1], expected)


def test_robertas_positions_start_after_its_padding(checkpoint, roberta):
    np.testing.assert_equal(load_pretrained(roberta)[:2], load_pretrained(checkpoint)[:2])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "gpt2"}, "model_type is 'gpt2', but only 'bert'"),
        ({"hidden_act": "relu"}, "hidden_act is 'relu'"),
        ({"hidden_size": None}, "hidden_size must be a positive integer"),
        ({"num_attention_heads": 5}, "a multiple of num_attention_heads"),
        ({"hidden_dropout_prob": 1}, "hidden_dropout_prob must be a number"),
        ({"num_hidden_layers": 3}, "has no tensor encoder.layer.2"),
        ({"intermediate_size": 7}, r"has shape \(20, 12\), which does not match config.json"),
    ],
)
def test_an_unusable_config_is_explained(checkpoint, change, message):
    path = checkpoint / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        load_pretrained(checkpoint)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_broken_or_missing_file_is_named(checkpoint, name):
    path = checkpoint / name
    path.write_bytes(path.read_bytes()[:50])
    with pytest.raises(InputError, match=f"{name}: "):
        load_pretrained(checkpoint)
    path.unlink()
    with pytest.raises(InputError, match=f"has no {name}"):
        load_pretrained(checkpoint)


def test_a_missing_model_is_named(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise OSError("404\nmore detail")

    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "hf_hub_download", refuse)
    with pytest.raises(InputError, match=r"^no/model: .* Hub gave no config.json for it: 404$"):
        load_pretrained("no/model")
    with pytest.raises(InputError, match=r"absent: is not a folder$"):
        load_pretrained(str(tmp_path / "absent"))


def test_a_missing_library_names_the_extra(checkpoint, monkeypatch):
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with pytest.raises(XccgError, match=r"needs tokenizers: .*xccg\[pretrained\]"):
        load_pretrained(checkpoint)


def test_shards_in_bfloat16_are_read(checkpoint, tensors):
    from ml_dtypes import bfloat16
    from safetensors.numpy import save_file

    narrow = {name: value.astype(bfloat16) for name, value in tensors.items()}
    whole, index = checkpoint / "model.safetensors", checkpoint / "model.safetensors.index.json"
    save_file({name: value.astype(np.float32) for name, value in narrow.items()}, whole)
    expected = load_pretrained(checkpoint).checksum()
    whole.unlink()
    files = {name: f"part-{i % 2}.safetensors" for i, name in enumerate(narrow)}
    for file in set(files.values()):
        save_file({name: narrow[name] for name in files if files[name] == file}, checkpoint / file)
    index.write_text(json.dumps({"weight_map": files}))
    assert load_pretrained(checkpoint).checksum() == expected
    (checkpoint / "part-1.safetensors").unlink()
    with pytest.raises(InputError, match="has no part-1"):
        load_pretrained(checkpoint)
    index.write_text(json.dumps({"weight_map": {"a": "../part-0.safetensors"}}))
    with pytest.raises(InputError, match="must name files in the same folder"):
        load_pretrained(checkpoint)
