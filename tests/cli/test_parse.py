import json
import os
import re
import shutil
import subprocess
import sys

import pytest

import xccg
from tests.commands import ROOT, XCCG
from xccg.formats.auto import parse_auto
from xccg.grammar.derivation import is_complete, leaves
from xccg.training import history
from xccg.treebank.corpora import SAMPLE

DEV = SAMPLE / "dev.auto"
SENTENCES = [re.findall(r"(\S+) \S+>\)", line) for line in DEV.read_text().splitlines()[1:8:2]]
TEXT = "".join(" ".join(words) + "\n" for words in SENTENCES)


@pytest.fixture
def parse(command, workdir):
    def run(*options, stdin=TEXT, model=workdir):
        return command("parse", "--model", model, "--input=tokens", *options, stdin=stdin)

    return run


def trees(output):
    return [parse_auto(line) for line in output.splitlines()[1::2]]


def test_it_prints_a_derivation_for_each_line_in_order(parse):
    status, output, messages = parse(stdin="\n" + TEXT)
    assert (status, messages) == (0, "")
    assert re.findall(r"^ID=(\d+)", output, re.MULTILINE) == ["2", "3", "4", "5"]
    assert [[leaf.word for leaf in leaves(tree)] for tree in trees(output)] == SENTENCES
    assert parse(stdin="") == (0, "", "")


def test_dependencies_end_with_the_tags_and_a_blank_line(parse):
    *blocks, rest = parse("--format=deps")[1].split("\n\n")
    assert (len(blocks), rest) == (4, "")
    *dependencies, tags = blocks[0].splitlines()
    assert dependencies
    assert all(re.fullmatch(r"\S+_\d+ \S+ \d \S+_\d+ \d+", line) for line in dependencies)
    assert tags.startswith(f"<c> {SENTENCES[0][0]}|")


def test_nbest_lists_are_distinct_and_sorted(parse):
    output = parse("--format=json", "--nbest=3", "--plain", "--beta=0.02")[1]
    first = [record for record in map(json.loads, output.splitlines()) if record["id"] == "1"]
    assert len({json.dumps(record["derivation"]) for record in first}) == 3
    assert first[0]["score"] >= first[1]["score"] >= first[2]["score"]


def test_the_root_is_constrained(parse):
    def root(*options):
        status, output, messages = parse("--input=tagged", *options, stdin="dogs|NNS|N\n")
        assert (status, messages) == (0, "")
        return str(trees(output)[0].category)

    assert (root("--root=N"), root("--root=NP", "--root=S")) == ("N", "NP")


def test_given_tags_are_obeyed_and_what_cannot_combine_is_marked(parse):
    output = parse("--input=tagged", stdin="the|FW|PP/NP dog||S[dcl] sees||NP[nb]/N\n")[1]
    [tree] = trees(output)
    the, _, sees = leaves(tree)
    assert (the.pos, str(the.category), str(sees.category)) == ("FW", "PP/NP", "NP[nb]/N")
    assert not is_complete(tree)


def test_a_category_that_the_model_lacks_is_kept_with_a_warning(parse):
    status, output, messages = parse("--input=tagged", stdin="the|DT|PP/PP dog|NN|N\n")
    assert str(leaves(trees(output)[0])[0].category) == "PP/PP"
    assert (status, messages) == (
        0,
        "sentence 1 is left as separate words: no derivation has all of its categories\n",
    )


@pytest.mark.parametrize(
    "categories",
    [
        r"NP (S[new]\NP)/N[new] N[new]",
        r"NP (S[new]\NP)/N[new] conj NP (S[new]\NP)/N[new] N[new]",
        r"NP ((S[new]\NP)/N[new])/NP NP N[new] conj NP N[new]",
    ],
)
def test_categories_that_training_never_saw_combine_by_schema(parse, categories):
    line = " ".join(f"word|NN|{category}" for category in categories.split())
    [tree] = trees(parse("--input=tagged", stdin=line)[1])
    assert [str(leaf.category) for leaf in leaves(tree)] == categories.split()
    assert str(tree.category) == "S[new]"


def test_whole_lists_have_no_two_entries_that_mean_the_same(workdir):
    lists = list(xccg.load(workdir).parse(SENTENCES, nbest=10, beta=0))
    assert max(map(len, lists)) > 2
    for parses in lists:
        assert len(
            {(*p.supertags, frozenset(d[:4] for d in p.dependencies)) for p in parses}
        ) == len(parses)


def test_a_bad_line_loses_no_other(parse):
    status, output, messages = parse("--input=tagged", stdin="dogs|NNS\nuntagged\ndogs|NNS\n")
    assert (status, [leaves(t)[0].word for t in trees(output)]) == (3, ["dogs", "FAILED", "dogs"])
    assert messages.startswith("<stdin>:2: sentence 2 is not parsed: ")


def test_a_stage_is_a_model_of_its_own_that_can_move(parse, workdir, tmp_path):
    moved = shutil.copytree(workdir / "xf1", tmp_path / "moved")
    assert sorted(path.name for path in moved.iterdir()) == [
        "confidence.json",
        "model.json",
        "vectors.npz",
        "weights.npz",
    ]
    assert parse(model=moved) == parse() != parse("--beam=4", model=workdir / "greedy")


def test_evaluating_a_model_gives_its_dev_score_in_training(command, workdir):
    report = json.loads(command("evaluate", "--gold", DEV, "--model", workdir, "--json")[1])
    assert report["lf"] == pytest.approx(max(history.scores(workdir / "checkpoints/xf1")), abs=0.01)
    assert report["coverage"] == 100


def test_the_absl_script_scores_as_the_command_does(command):
    arguments = [f"--gold={DEV}", f"--predicted={DEV}", "--json"]
    script = subprocess.check_output([sys.executable, ROOT / "launch/evaluate.py", *arguments])
    assert script.decode() == command("evaluate", *arguments)[1]


def test_the_python_api_keeps_the_place_of_an_empty_sentence(workdir):
    parser = xccg.load(workdir)
    [nothing, [best]] = parser.parse_tokens([[], SENTENCES[0]])
    assert (nothing, best.id) == ([], "2")
    with pytest.raises(TypeError, match="list of tokens"):
        list(parser.parse_tokens(["a string"]))


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def edit(old, new):
    return lambda path: path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("model.json", halve, "model.json: damaged file"),
        ("model.json", lambda path: path.write_text("<html>"), "damaged file: it holds a web page"),
        ("model.json", lambda path: path.unlink(), "holds no model.json"),
        ("model.json", edit('"format": ', '"format": 9'), "needs a newer xccg"),
        ("model.json", edit('"pos_tags"', '"tags"'), "damaged file: it lacks 'pos_tags'"),
        ("model.json", edit(": 24,", ": 25,"), "weights.npz: its weight"),
        ("weights.npz", halve, "weights.npz: damaged file"),
        ("weights.npz", lambda path: path.unlink(), "weights.npz: this file is missing"),
        ("vectors.npz", halve, "vectors.npz: cannot be read"),
        ("", shutil.rmtree, "no such model directory"),
    ],
)
def test_a_damaged_model_gets_one_line(parse, workdir, tmp_path, name, damage, cause):
    model = shutil.copytree(workdir / "xf1", tmp_path / "model")
    damage(model / name)
    status, output, messages = parse(model=model)
    assert (status, output, messages.count("\n")) == (1, "", 1)
    assert str(model) in messages
    assert cause in messages


@pytest.mark.parametrize(
    "flag", ["--beam=0", "--beam=10000000", "--beta=2", "--nbest=-1", "--format=penn"]
)
def test_a_bad_flag_is_named(parse, flag):
    status, _, messages = parse(flag)
    assert status == 1
    assert flag.split("=")[0] in messages


def test_output_is_utf8_whatever_the_locale():
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    tree = "(<L NP X X Łódź NP>)".encode()
    assert tree in subprocess.check_output(
        [*XCCG, "convert", "--to=auto"], input=tree, env=environment
    )


def test_help_imports_neither_jax_nor_numpy():
    program = "from xccg.cli.main import main\ntry: main(['--help'])\nfinally: print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", f"import sys\n{program}"], text=True)
    assert "xccg.cli.train" in output.split()
    assert not {"jax", "numpy"} & set(output.split())
