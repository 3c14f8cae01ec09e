import hashlib
from collections import Counter

import pytest

from xccg.cli.main import main
from xccg.errors import InputError
from xccg.formats.auto import read_auto
from xccg.formats.penn import format_penn, parse_penn, read_penn
from xccg.treebank import craft, masc
from xccg.treebank.archives import unpack
from xccg.treebank.documents import Document, read_documents

GOOD = "( (S (NP-SBJ (PRP We)) (VP (VBP nap))))\n"
GAPPED = "( (VP (VP (VB go) (ADVP (RB on))) (CC or) (VP (NP (PRP it)) (ADVP (RB so)))))\n"


@pytest.mark.parametrize(("corpus", "sizes"), [(masc, (267, 43, 47)), (craft, (60, 7, 30))])
def test_each_document_is_in_one_split(corpus, sizes):
    assert tuple(Counter(document.split for document in corpus.DOCUMENTS).values()) == sizes
    assert len({document.file for document in corpus.DOCUMENTS}) == sum(sizes)


def test_masc_loses_its_markup():
    tree = """( (S (CODE <p>) (" ") (CODE -LRB-) (REF (NN-1 it) (POS RSQUOs)) (X (SU /))
                   (NP-SBJ (-NONE- *PRO*)) (ADJP fit)))"""
    assert format_penn(masc.normalise(parse_penn(tree))) == (
        """(TOP (S ('' ") (-LRB- -LRB-) (X (NN it) (POS 's)) (NP-SBJ (-NONE- *PRO*)) (XX fit)))"""
    )


def test_craft_is_spelt_like_masc():
    tree = parse_penn("(SBAR (-NONE- *0*) (-LRB- -LSB-) (NN a\u2009b))")
    assert format_penn(craft.normalise(tree)) == "(SBAR (-NONE- 0) (-LRB- [) (NN ab))"


def test_masc_is_normalised_as_the_reference_trees_are(shared, tmp_path):
    unpack(shared / "masc" / "masc-ptb.tar.xz", tmp_path, ".mrg")
    documents = [document for document in masc.DOCUMENTS if document.split == "dev"]
    dev = read_documents(tmp_path, documents, masc.normalise)[0]["dev"]
    assert len(dev) == 3081
    known = {tree for _, tree in dev}
    assert sum(tree in known for tree in read_penn(shared / "evalb" / "dev300.traces.gld")) == 300


def test_the_pinned_copy_of_a_document_is_preferred(tmp_path, caplog):
    for folder, text in (("a", GAPPED), ("b", GOOD)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "doc.mrg").write_bytes(text.encode())
    documents = [Document("dev", "doc.mrg", hashlib.sha256(GOOD.encode()).hexdigest())]
    expected = {"dev": [("doc.1", parse_penn(GOOD))]}
    assert read_documents(tmp_path, documents, masc.normalise) == (expected, [])
    assert not caplog.text
    read_documents(tmp_path / "a", documents, masc.normalise)
    assert "differ from the pinned release" in caplog.text


def test_missing_documents_are_named(tmp_path):
    with pytest.raises(InputError, match=r"lacks 97 of the corpus's 97 files, such as \d+\.tree"):
        read_documents(tmp_path, craft.DOCUMENTS, craft.normalise)


@pytest.mark.parametrize(("name", "corpus"), [("masc", masc), ("craft", craft)])
def test_data_writes_trees_derivations_and_failures(tmp_path, name, corpus):
    source, out = tmp_path / "source", tmp_path / "out"
    source.mkdir()
    for document in corpus.DOCUMENTS:
        (source / document.file).touch()
    first = source / corpus.DOCUMENTS[0].file
    first.write_text(f"( (X (-NONE- *)))\n{GOOD}{GAPPED}( (NP)\n")
    assert main(["data", name, "--out", str(out), "--from", str(source)]) == 0
    assert len(list(read_penn(out / "train.mrg"))) == 2
    assert [sentence.id for sentence in read_auto(out / "train.auto")] == [f"{first.stem}.2"]
    assert (out / "failures.tsv").read_text().splitlines() == [
        f"{first.name}:4\tmalformed tree: a bracket is empty",
        f"{first.stem}.3\tgapping",
    ]
