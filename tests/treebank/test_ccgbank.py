import shutil
from pathlib import Path

import pytest

from tests.grammar.notation import cat
from xccg.errors import InputError
from xccg.grammar.conventions import detect_conventions
from xccg.grammar.dependencies import extract
from xccg.grammar.derivation import leaves
from xccg.treebank.ccgbank import read_treebank

MINIATURE = Path(__file__).parent / "miniature"


def ids(treebank):
    return [sentence.id for sentence, _ in treebank]


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(MINIATURE / "data", tmp_path / "data")


@pytest.mark.parametrize("folder", [".", "data", "data/AUTO"])
@pytest.mark.parametrize(
    ("split", "sections"), [("train", {"02", "05", "21"}), ("dev", {"00"}), ("test", {"23"})]
)
def test_each_folder_gives_the_standard_sections(folder, split, sections):
    treebank = read_treebank(MINIATURE / folder, split)
    assert {name[4:6] for name in ids(treebank)} == sections
    assert all(dependencies is not None for _, dependencies in treebank)


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_parg_is_aligned_by_id_and_agrees_with_the_derivations(split):
    treebank = read_treebank(MINIATURE, split)
    assert any(listed for _, listed in treebank)
    conventions = detect_conventions(sentence.derivation for sentence, _ in treebank)
    for sentence, listed in treebank:
        found = extract(sentence.derivation, conventions)
        assert {dependency._replace(rule=0) for dependency in found} == set(listed)


def test_oddities():
    assert ids(read_treebank(MINIATURE, "dev")) == [f"wsj_0001.{i}" for i in (1, 2, 3, 5)]
    train = {
        s.id: (leaves(s.derivation), listed) for s, listed in read_treebank(MINIATURE, "train")
    }
    assert train["wsj_0595.1"][0][2].category == cat("VP[b]/NP")
    assert train["wsj_0595.3"][0][2].word == "("
    assert train["wsj_2101.3"][1] == []


def test_a_plain_file_or_a_folder_of_splits_has_no_parg(tmp_path):
    path = shutil.copy(MINIATURE / "data/AUTO/23/wsj_2301.auto", tmp_path / "test.auto")
    treebank = read_treebank(path, "train")
    assert [listed for _, listed in treebank] == [None, None]
    assert read_treebank(tmp_path, "test") == treebank


def test_derivations_are_read_without_parg(copy):
    shutil.rmtree(copy / "PARG")
    assert [listed for _, listed in read_treebank(copy, "test")] == [None, None]


def test_a_block_that_outruns_its_tree_is_named_or_skipped(copy):
    parg = copy / "PARG/23/wsj_2301.parg"
    parg.write_text(parg.read_text().replace("4 \t 3 \t N/N", "40 \t 3 \t N/N"))
    with pytest.raises(InputError, match=r"wsj_2301\.parg:1: .*only 6 words"):
        read_treebank(copy, "test")
    errors = []
    assert ids(read_treebank(copy, "test", errors.append)) == ["wsj_2301.2"]
    assert len(errors) == 1


def test_what_is_missing_is_named(copy):
    shutil.rmtree(copy / "AUTO/23")
    with pytest.raises(InputError, match="the test split lacks section 23"):
        read_treebank(copy, "test")
    with pytest.raises(InputError, match=r"neither dev\.auto nor CCGbank's"):
        read_treebank(copy / "PARG", "dev")
    with pytest.raises(InputError, match="no split 'eval'"):
        read_treebank(copy, "eval")


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("( (S (NP (PRP We)) (VP (VBP nap))))", "configs/cvg/default.toml"),
        ("(ROOT (S (NP (PRP We)) (VP (VBP nap))))", "xccg convert --to auto"),
        ("<candc></candc>", "xccg convert --to auto"),
    ],
)
def test_a_treebank_in_another_format_gets_advice(tmp_path, text, advice):
    (path := tmp_path / "train.mrg").write_text(text)
    for source in (path, tmp_path):
        with pytest.raises(InputError, match=advice):
            read_treebank(source, "train", print)
