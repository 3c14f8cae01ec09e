import json
import lzma

import pytest

from xccg.ccg import labels
from xccg.errors import InputError
from xccg.experiments import labelling
from xccg.experiments.silver import HeldOut, Job, text_files
from xccg.formats.auto import read_auto
from xccg.grammar.derivation import leaves


@pytest.fixture
def job(workdir, tmp_path, monkeypatch):
    monkeypatch.setattr(labelling, "SHARD_WORDS", 10)
    (text := tmp_path / "text").mkdir()
    (text / "README.md").write_text("Not this text.")
    lines = "".join(f"A dog saw {n}. The cat saw {n}.\n" for n in ["one", "two", "three", "one"])
    (text / "long.txt.xz").write_bytes(lzma.compress(lines.encode()))
    (text / "short.txt").write_text("A bird sang.\nKeep it out.\n")
    return Job(str(workdir), text_files([text]), 10, HeldOut([["keep", "it", "out"]]))


def sentences(path):
    return [" ".join(leaf.word for leaf in leaves(s.derivation)) for s in read_auto(path)]


def test_each_file_has_its_turn_and_a_later_run_goes_on(job, tmp_path):
    labelling.label_text(job, folder := tmp_path / "labels")
    first = folder / "long-0000.auto"
    assert sentences(first) == ["A dog saw one .", "The cat saw one ."]
    assert sentences(folder / "short-0000.auto") == ["A bird sang ."]
    assert len(list(folder.glob("*.auto"))) == 2
    written = first.stat().st_mtime_ns
    labelling.label_text(job._replace(words=1000), folder)
    assert first.stat().st_mtime_ns == written
    assert sum(len(sentences(path)) for path in folder.glob("long*.auto")) == 6

    labelled = labels.read_labels(folder)
    assert labelled.labels.probability.sum(axis=1) == pytest.approx(1, abs=0.2)
    trees = [s.derivation for path in sorted(folder.glob("*.auto")) for s in read_auto(path)]
    assert labelled.labels.words.tolist() == [leaf.word for tree in trees for leaf in leaves(tree)]
    seen, unseen = (labels.read_labels(folder, 0.5, part) for part in (False, True))
    held = [example.derivation for example in unseen.examples()]
    assert 0 < len(held) <= len(trees) - len(seen.labels.lengths) < len(trees)
    assert set(held) <= set(trees)
    with pytest.raises(InputError, match="was begun with another held_out"):
        labelling.label_text(job._replace(held_out=HeldOut([])), folder)


def test_skipping_labels_the_text_that_an_earlier_run_left(job, tmp_path):
    runs = {"first": job, "rest": job._replace(skip=job.words, words=1000)}
    shards = {}
    for name, each in (runs | {"all": job._replace(words=1000)}).items():
        labelling.label_text(each, tmp_path / name)
        shards[name] = {path.name: sentences(path) for path in (tmp_path / name).glob("*.auto")}
    assert shards["rest"] and not shards["rest"].keys() & shards["first"].keys()
    assert shards["first"] | shards["rest"] == shards["all"]


def test_a_later_run_may_take_other_files_but_no_changed_one(job, tmp_path):
    long, short = job.files
    for files in ([short], [long]):
        labelling.label_text(job._replace(files=files), folder := tmp_path / "labels")
    assert sorted(path.stem for path in folder.glob("*.auto")) == ["long-0000", "short-0000"]
    short.write_text("A cat sang.\n")
    with pytest.raises(InputError, match="was begun with another text"):
        labelling.label_text(job, folder)


def test_long_sentences_are_labelled_on_request(job, tmp_path):
    (text := tmp_path / "text.txt").write_text(f"A dog saw {'a cat and ' * 20}a bird.\n")
    job = job._replace(files=[text])
    labelling.label_text(job, short := tmp_path / "short")
    assert not list(short.glob("*.auto"))
    labelling.label_text(job._replace(longest=66), tmp_path / "long")
    assert labels.read_labels(tmp_path / "long").labels.lengths.tolist() == [66]


def test_labels_that_name_no_longest_sentence_are_read_and_go_on_under_sixty(job, tmp_path):
    labelling.label_text(job, folder := tmp_path / "labels")
    record = json.loads((folder / labels.RECORD).read_text())
    del record["longest"]
    (folder / labels.RECORD).write_text(json.dumps(record))
    assert len(labels.read_labels(folder).labels.lengths) == 3
    with pytest.raises(InputError, match="was begun with another longest"):
        labelling.label_text(job._replace(longest=61), folder)
    labelling.label_text(job._replace(words=1000), folder)
    assert len(labels.read_labels(folder).labels.lengths) == 7


def test_hyphenated_words_are_joined_in_some_sentences():
    texts = [f"a well - known x - y - z {n} - !" for n in range(9)]
    joined = {" ".join(labelling._join_hyphens(text.split())[:-3]) for text in texts}
    assert joined == {"a well - known x - y - z", "a well-known x-y-z"}
