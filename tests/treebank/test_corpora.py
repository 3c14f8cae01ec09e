import io
import tarfile
import zipfile
from pathlib import Path

import pytest

from xccg.checksums import sha256
from xccg.cli.main import main
from xccg.errors import InputError
from xccg.treebank.archives import unpack, write_files
from xccg.treebank.corpora import CORPORA, SAMPLE

SPLITS = ("train", "dev", "test")


def treebank(name):
    return {f"UD/{name}-ud-{split}.auto": f"{name} {split}".encode() for split in SPLITS}


def laid_out(name):
    return {f"{split}.auto": f"{name} {split}".encode() for split in SPLITS}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as zipped:
            for name, content in files.items():
                zipped.writestr(name, content)
        return path
    with tarfile.open(path, "w:gz") as tar:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return path


def data(name, out, source):
    return main(["data", name, "--out", str(out), "--from", str(source)])


@pytest.mark.parametrize("archive", ["any.tar.gz", "any.zip"])
def test_any_treebank_comes_from_an_archive_or_a_folder(tmp_path, archive):
    (tmp_path / "holder").mkdir()
    path = pack(tmp_path / "holder" / archive, treebank("de_gsd"))
    unpack(path, tmp_path / "unpacked", ".auto")
    for number, source in enumerate([path, tmp_path / "holder", tmp_path / "unpacked"]):
        assert data("ud2ccg", tmp_path / str(number), source) == 0
        assert contents(tmp_path / str(number)) == laid_out("de_gsd")


@pytest.mark.parametrize(
    ("name", "expected"),
    [("ud2ccg", "en_ewt"), ("ud2ccg-en", "en_ewt"), ("ud2ccg-sv", "sv_talbanken")],
)
def test_the_name_picks_from_a_folder_of_archives(tmp_path, capsys, name, expected):
    pack(tmp_path / "UD_English-EWT.tar.gz", treebank("en_ewt"))
    pack(tmp_path / "UD_Swedish-Talbanken.tar.gz", treebank("sv_talbanken"))
    assert data(name, tmp_path / "out", tmp_path) == 0
    assert contents(tmp_path / "out") == laid_out(expected)
    assert "checksum differs" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "no such file or folder"),
        ("text", "is not a tar or zip archive"),
        ("cut.tgz", "cannot be unpacked"),
        ("german.tgz", "holds no file named like en_ewt-ud-train.auto, only de_gsd"),
        ("part.tgz", "lacks en_ewt-ud-dev.auto"),
    ],
)
def test_a_bad_source_is_reported_in_one_line(tmp_path, capsys, name, cause):
    (tmp_path / "text").write_text("no archive")
    (tmp_path / "cut.tgz").write_bytes(pack(tmp_path / "a", treebank("en_ewt")).read_bytes()[:-6])
    pack(tmp_path / "german.tgz", treebank("de_gsd"))
    pack(tmp_path / "part.tgz", {"en_ewt-ud-train.auto": b""})
    assert data("ud2ccg-en", tmp_path / "out", tmp_path / name) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith(f"xccg: error: {tmp_path / name}: {cause}")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("archive", ["a.tgz", "a.zip"])
@pytest.mark.parametrize("name", ["../x.auto", "a/../../x.auto", r"..\x.auto", "{}/x.auto"])
def test_no_entry_leaves_the_folder(tmp_path, archive, name):
    path = pack(tmp_path / archive, {name.format(tmp_path): b"x"})
    with pytest.raises(InputError, match="leads outside"):
        unpack(path, tmp_path / "out", ".auto")
    assert list(tmp_path.iterdir()) == [path]


def test_links_are_not_made(tmp_path):
    link = tarfile.TarInfo("up.auto")
    link.type, link.linkname = tarfile.SYMTYPE, ".."
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        tar.addfile(link)
        tar.addfile(tarfile.TarInfo("up.auto/x.auto"), io.BytesIO())
    unpack(tmp_path / "a.tar", tmp_path / "out", ".auto")
    assert list(tmp_path.rglob("x.auto")) == [tmp_path / "out/up.auto/x.auto"]


def test_an_interruption_keeps_the_old_files(tmp_path, monkeypatch):
    write_files({"a": b"old", "b": b"old"}, tmp_path)
    write = Path.write_bytes

    def interrupted(path, content):
        write(path, content[:3])
        if len(content) > 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_files({"a": b"new", "b": b"newer"}, tmp_path)
    assert contents(tmp_path) == {"a": b"old", "b": b"old"}


def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (private := tmp_path / "private").touch(0o600)
    (tmp_path / "dev.auto").symlink_to(private)
    assert main(["data", "sample", "--out", str(tmp_path)]) == 0
    assert private.read_bytes() == (SAMPLE / "dev.auto").read_bytes()
    assert ((tmp_path / "dev.auto").is_symlink(), private.stat().st_mode & 0o777) == (True, 0o600)


def test_the_sample_needs_no_source(tmp_path, capsys):
    assert main(["data", "sample", "--out", str(tmp_path)]) == 0
    assert contents(tmp_path) == contents(SAMPLE)
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("name", ["ud2ccg-en", "ud2ccg-sv"])
def test_the_pinned_checksums_are_those_of_the_published_archives(shared, name):
    [archive] = CORPORA[name].remotes
    assert sha256(shared / "ud2ccg" / archive.name) == archive.sha256
