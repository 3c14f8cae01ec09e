import shutil
import sys

import pytest

from xccg.errors import XccgError
from xccg.pretrained.source import BASE, adopt


@pytest.fixture
def hub(checkpoint, tmp_path_factory, monkeypatch):
    """A stand-in for the Hub, whose `main` is commit `abc`. It lists what is asked of it."""
    snapshot, asked = tmp_path_factory.mktemp("snapshots") / "abc", []
    shutil.copytree(checkpoint, snapshot)

    def download(name, file, revision):
        asked.append((name, revision))
        if not snapshot.exists():
            raise OSError("no network.\nmore detail")
        return str(snapshot / file)

    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "hf_hub_download", download)
    monkeypatch.delenv(BASE, raising=False)
    return snapshot, asked


def test_a_base_is_fetched_at_the_commit_that_it_was_trained_over(hub):
    base, _ = adopt("some/bert", "")
    hub[1].clear()
    assert base.fetch().shape.layers == 2
    assert set(hub[1]) == {("some/bert", "abc")}


def test_without_the_hub_one_line_names_the_files_and_a_folder_serves(hub, checkpoint, monkeypatch):
    base, _ = adopt("some/bert", "")
    shutil.rmtree(hub[0])
    with pytest.raises(
        XccgError, match=r"^.*no network; put .* some/bert at revision abc .*--base.*$"
    ):
        base.fetch()
    assert base.fetch(checkpoint).checksum() == base.checksum
    monkeypatch.setenv(BASE, str(checkpoint))
    assert base.fetch().checksum() == base.checksum


def test_a_copy_saved_another_way_passes_and_other_weights_do_not(hub, checkpoint, tensors):
    from safetensors.numpy import save_file

    base, _ = adopt("some/bert", "")
    renamed = {f"bert.{name}": tensor for name, tensor in tensors.items()}
    save_file(renamed, checkpoint / "model.safetensors")
    assert base.fetch(checkpoint).shape.layers == 2
    name = "encoder.layer.1.output.dense.bias"
    save_file(tensors | {name: tensors[name] + 1}, checkpoint / "model.safetensors")
    with pytest.raises(XccgError, match=r"not the weights that the model was trained with.*--base"):
        base.fetch(checkpoint)


@pytest.mark.parametrize("library", ["huggingface_hub", "safetensors", "tokenizers"])
def test_a_missing_library_is_named_before_any_download(hub, monkeypatch, library):
    base, _ = adopt("some/bert", "")
    hub[1].clear()
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(XccgError, match=r"xccg\[pretrained\]"):
        base.fetch()
    assert not hub[1]
