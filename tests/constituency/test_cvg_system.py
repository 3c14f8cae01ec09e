import dataclasses
import pickle
import shutil

import jax
import numpy as np
import pytest

from tests.ccg.joint.test_adapted import HYPHENATED
from tests.ccg.joint.test_joint import TINY
from tests.commands import ROOT
from tests.cvg import toy
from tests.pretrained.conftest import checkpoint, roberta, tensors  # noqa: F401
from xccg.ccg.model import load_model as load_ccg
from xccg.constituency.cache import cached_lists, counts_with_unmarked, read_lists
from xccg.constituency.config import Config
from xccg.constituency.jackknife import guided_lists
from xccg.constituency.model import load_model
from xccg.constituency.parser import PIECES, load, pieces
from xccg.constituency.passes import encode, guide_logits, runs
from xccg.constituency.train import configure as checked
from xccg.constituency.train import stages
from xccg.constituency.treebank import words_of
from xccg.cvg.forest import unbinarise
from xccg.cvg.pcfg import MAX_WORDS, Pcfg
from xccg.errors import InputError
from xccg.experiments import transfer
from xccg.experiments.report.matrices import matrices
from xccg.experiments.report.plots import draw
from xccg.experiments.report.reranking import reranking
from xccg.experiments.report.reranking import transfer as transfer_tables
from xccg.experiments.report.scoring import Report, Scorer
from xccg.experiments.report.sections import ablation
from xccg.experiments.silver import HeldOut, Job, write_trees
from xccg.formats.penn import format_penn, parse_penn, read_penn
from xccg.training import history
from xccg.workspace import driver, storage
from xccg.workspace.models import BUNDLED_MODELS
from xccg.workspace.settings import apply, read_settings

CONFIGS = ROOT / "configs" / "cvg"
SMALL = """words.vectors=none words.size=8 pcfg.k=5 lists.k=5 lists.folds=2 scorer.size=8
margin.epochs=2 margin.batch_words=28 margin.learning_rate=0.02 xf1.epochs=1 xf1.batch_words=28
guide.epochs=2 guide.hidden_size=8 guide.layers=1 guide.span_size=16 guide.batch_words=32
guide.learning_rate=0.02"""
ADDRESS = "(TOP (S (NP (PRP He)) (VP (VBZ eats) (NP (NN {}))) (. .)))"
TEST = toy.meals(20, seed=2)


def configure(*overrides):
    return apply(Config(), read_settings(None, [*SMALL.split(), *overrides]))


def train(config, *paths):
    driver.run(stages(config, *paths), config, *paths)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("cvg")
    private = [parse_penn(ADDRESS.format(word)) for word in ("ann@example.com", "Zyzzyva")]
    for name, trees in (("train", private + toy.meals(200)), ("dev", toy.meals(20, seed=1))):
        (root / name).write_text("".join(f"{format_penn(tree)}\n" for tree in trees))
    train(configure(), root / "train", root / "dev", root)
    return root


@pytest.mark.parametrize("stage", ["margin", "xf1", "guided"])
def test_each_stage_learns_attachments_that_depend_on_the_words(root, stage):
    parser, sentences = load(root / stage), [words_of(tree) for tree in TEST]
    assert [parses[0].tree for parses in parser.parse(sentences)] == TEST


def test_a_work_directory_gives_its_last_model(root):
    assert set(load(root).model.params) == {"scorer", "guide"}


def test_n_best_trees_are_distinct_and_sorted_whatever_the_batch(root):
    parser, sentences = load(root / "xf1"), [words_of(tree) for tree in TEST[:3]]
    together, apart = (list(parser.parse(sentences, 5, batch_size=n)) for n in (3, 1))
    for parses, alone in zip(together, apart, strict=True):
        assert len({parse.tree for parse in parses}) == len(parses) > 1
        assert [p.score for p in parses] == sorted((p.score for p in parses), reverse=True)
        assert [p.score for p in parses] == pytest.approx([p.score for p in alone], abs=1e-4)


def test_parsing_streams(root):
    def sentences():
        yield words_of(TEST[0])
        raise AssertionError("read too far")

    assert next(load(root).parse(sentences(), batch_size=1))[0].tree == TEST[0]


def test_every_sentence_gets_a_tree_that_can_be_read_back(root):
    assert [parses.error for parses in load(root).parse([[]])] == ["it has no tokens"]
    sentences = [["("], [":-)", "a(b", "))"], ["😀"] * 9, [*words_of(TEST[0])] * 60]
    parses = [best for best, *_ in load(root).parse(sentences)]
    assert [words_of(parse_penn(format_penn(parse.tree))) for parse in parses] == sentences
    assert not any(parse.complete for parse in parses)
    assert parses[-1].tree.children[0].label == PIECES


def test_a_string_is_not_taken_for_its_letters(root):
    with pytest.raises(TypeError, match="list of tokens"):
        next(load(root).parse(["He eats"]))


def test_a_changed_parse_keeps_its_sentence(root):
    [[parse]] = load(root).parse([["He", "eats"]])
    changed = parse._replace(score=1.0)
    assert (changed.score, changed.id, changed.tokens) == (1.0, parse.id, parse.tokens)


def test_pieces_end_at_the_strongest_punctuation_and_lose_nothing():
    words = ["a"] * 99 + [";"] + ["a"] * 19 + [","] + ["a"] * 300
    assert [len(piece) for piece in pieces(words)] == [100, 20, MAX_WORDS, MAX_WORDS]
    assert [len(piece) for piece in pieces(["a"] * MAX_WORDS)] == [MAX_WORDS]


def test_runs_keep_to_their_limits_but_hold_at_least_one_sentence():
    found = [(run.start, run.stop) for run in runs([9, 2, 2, 1, 1, 1, 1], words=5, rows=3)]
    assert found == [(0, 1), (1, 4), (4, 7)]


def test_a_phrase_vector_depends_only_on_its_phrase(root):
    parser = load(root)
    verb, noun = (
        {
            p[:3]: p.vector
            for p in parser.phrase_vectors(transfer.gold_tree("He", transfer.Pair(), "pork", to))
        }
        for to in ("verb", "noun")
    )
    assert noun.keys() - verb.keys() == {("NP", 2, 5)}
    assert verb["PP", 3, 5].shape == (8,)
    np.testing.assert_allclose(verb["PP", 3, 5], noun["PP", 3, 5], atol=1e-6)
    assert not np.allclose(verb["VP", 1, 5], noun["VP", 1, 5])


def test_a_model_keeps_no_word_of_one_document(root):
    text = "".join(path.read_text() for path in (root / "guided").glob("*.json"))
    assert "spaghetti" in text and "example.com" not in text and "zyzzyva" not in text.lower()


def test_lists_are_jackknifed_and_resume_by_the_fold(root, tmp_path):
    shutil.copytree(root / "lists", tmp_path / "lists")
    [first], [second] = (list(tmp_path.glob(f"lists/*/fold-{i}.npz")) for i in (1, 2))
    written, content = first.stat().st_mtime_ns, storage.read_arrays(second)
    second.unlink()
    cached = cached_lists(configure(), root / "train", root / "dev", tmp_path)
    assert first.stat().st_mtime_ns == written
    np.testing.assert_equal(storage.read_arrays(second), content)
    # Only the first fold has sentences without a PP, so the grammar that parsed it lacks them.
    own = cached_lists(configure("lists.folds=1"), root / "train", root / "dev", tmp_path)
    assert cached.train[0].correct[0] < own.train[0].correct[0] == own.train[0].correct[-1]


def test_a_finished_run_repeats_nothing_and_refuses_other_settings(root):
    metrics = root / "checkpoints" / "margin" / "metrics.jsonl"
    before = metrics.read_text()
    train(configure(), root / "train", root / "dev", root)
    assert metrics.read_text() == before
    with pytest.raises(InputError, match=r"margin\.kappa"):
        train(configure("margin.kappa=0.2"), root / "train", root / "dev", root)


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), ("", "holds no Penn-style tree"), ("ID=1 (<L", "holds CCG deriv")],
)
def test_bad_training_data_is_named(root, tmp_path, content, message):
    if content is not None:
        (tmp_path / "bad").write_text(content)
    with pytest.raises(InputError, match=f"bad: .*{message}"):
        train(configure(), tmp_path / "bad", root / "dev", tmp_path / "work")


@pytest.mark.parametrize(
    "name", ["model.json", "weights.npz", "vectors.npz", "grammar.json", "grammar.npz"]
)
def test_a_truncated_model_file_is_named(root, tmp_path, name):
    path = shutil.copytree(root / "xf1", tmp_path / "model") / name
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match=name):
        load(path.parent)


def test_adapting_teaches_attachments_against_the_treebanks(root):
    contrary = transfer.Pair(
        train_verb="pork", train_noun="fork", test_noun="knife", test_verb="meat"
    )
    settings = transfer.Adaptation(updates=100, learning_rate=0.3)
    outcomes = list(transfer.run(load_model(root / "xf1"), settings, {"contrary": contrary}))
    assert [each.gold for each in outcomes] == ["verb", "noun", "verb", "noun"]
    assert [each.attachments["cvg_before"] for each in outcomes] == ["noun", "verb"] * 2
    assert [each.attachments["cvg_after"] for each in outcomes[:2]] == ["verb", "noun"]


def test_the_report_counts_what_adapting_gains_over_the_pcfg(root, monkeypatch):
    def outcomes(model, settings, pairs):
        for number, pair in enumerate(pairs):
            for gold in ("verb", "noun"):
                found = dict.fromkeys(("pcfg_before", "pcfg_after", "cvg_before"), "verb")
                found["cvg_after"] = gold if number < 7 else "verb"
                yield transfer.Outcome(pair, "", False, gold, found)

    monkeypatch.setattr(transfer, "run", outcomes)
    table, gain = transfer_tables(Report(Scorer(root, ["dev"]), {"A": [root / "xf1"]}))
    assert table.rows[-2] == ["Test sentences right", "42", "21", "21", "21", "28"]
    [[_, difference, low, high, _]] = gain.rows
    assert 0 < low.value < difference.value == pytest.approx(100 * 7 / 42)
    assert difference.value < high.value


def test_the_shipped_configs_load():
    _, pairs = transfer.read_experiment(CONFIGS / "transfer.toml")
    assert len(pairs) == 21 and pairs["spaghetti"] == transfer.Pair()
    paths = [path for path in CONFIGS.glob("*.toml") if path.stem != "transfer"]
    configs = {path.stem: apply(Config(), read_settings(path)) for path in paths}
    paper = dataclasses.asdict(configs["paper"].margin)
    assert [paper[key] for key in ("kappa", "l2", "learning_rate")] == [0.1, 1e-4, 0.1]
    assert not configs["tied"].scorer.untied


@pytest.mark.parametrize("names", ["margin tied size-50 k-10 margin-twice expected-f1", "paper"])
def test_the_shipped_configs_train(root, tmp_path, names):
    """Compiling is what takes time, so configs that do not exclude each other share a run."""
    config = configure("guide.epochs=0", "epochs=2", f"start_from={root}")
    for path in (CONFIGS / f"{name}.toml" for name in names.split()):
        own = {key: each for key, each in read_settings(path).items() if each.source == str(path)}
        config = apply(config, own)
    train(config, root / "train", root / "dev", tmp_path)
    first, last = (
        record["train"]["loss"] for record in history.read(tmp_path / "checkpoints/margin")
    )
    assert 0 <= last < first  # A hinge loss may reach 0.
    parser = load(tmp_path)
    assert bool(parser.model.design.pairs) == config.scorer.untied
    assert parser.phrase_vectors(TEST[0])[0].vector.shape == (config.scorer.size,)


def test_the_report_reranks_shorter_lists(root, tmp_path):
    shutil.copy(root / "dev", tmp_path / "dev.mrg")
    table, errors = reranking(Report(Scorer(tmp_path, ["dev"]), {"A": [root / "xf1"]}, ks=[1, 5]))
    base, whole, one, _, five, oracle = (row[1].value for row in table.rows)
    assert base == one < five == whole == oracle == 100
    gain = table.rows[1][table.header.index("difference")]
    assert gain.value == pytest.approx(whole - base)
    for _, before, after, interval in errors.rows:
        low, high = map(float, interval.split(" to "))
        assert low <= before.value - after.value <= high
        assert (high > 0) == (before.value > 0)


def test_the_report_shows_which_child_a_matrix_reads(root, tmp_path):
    shutil.copy(root / "dev", tmp_path / "dev.mrg")
    model = load_model(root / "xf1")
    learnt = dict(model.params["scorer"]["params"])
    learnt["pairs"] = np.zeros_like(learnt["pairs"])
    learnt["common"] = np.eye(*learnt["common"].shape, k=-8, dtype=np.float32)
    right_headed = dataclasses.replace(model, params={"scorer": {"params": learnt}})
    right_headed.save(tmp_path / "model")
    table, plot = matrices(Report(Scorer(tmp_path, ["dev"]), {"A": [tmp_path / "model"]}))
    assert {(left.value, right.value) for *_, left, right in table.rows} == {(0, 1)}
    draw(plot, tmp_path / "plot.svg")
    assert ">IN NP<" in (tmp_path / "plot.svg").read_text("utf-8")


@pytest.mark.parametrize("stage", ["margin", "guide"])
def test_a_checkpoint_is_a_model(root, stage):
    directory = root / "checkpoints" / stage
    scores = history.scores(directory)
    ours = load_model(directory / str(scores.index(max(scores))))
    theirs, name = {"margin": ("margin", "scorer"), "guide": ("guided", "guide")}[stage]
    theirs = load_model(root / theirs)
    halved = jax.tree.map(np.float16, ours.params[name])
    jax.tree.map(np.testing.assert_array_equal, halved, theirs.params[name])
    assert stage == "guide" or ours.weighting == theirs.weighting


def test_given_tags_are_obeyed_and_an_unknown_one_is_named(root, caplog):
    [[best]] = load(root).parse("He|PRP pork|VBZ eats|NN .|ZZ", mode="tagged")
    assert all(part in best.format("penn") for part in ("(VBZ pork)", "(NN eats)", "(. .)"))
    assert "lacks the tag ZZ" in caplog.text


def test_it_parses_as_the_ccg_parser_does(root):
    parser = load(root)
    [[best, _]] = parser.parse("He eats  spaghetti with pork.", nbest=2)
    tree, score, complete = best
    assert (best.id, best.tokens[2], best.offsets[2]) == ("1", "spaghetti", (9, 18))
    assert (best.score, best.complete, best.format("penn")) == (
        score,
        True,
        f"{format_penn(tree)}\n",
    )
    assert pickle.loads(pickle.dumps(best)).format("json") == best.format("json")
    assert [p[0].tree for p in parser.parse([best.tokens])] == [tree]
    for label, complete in (("S", True), ("NP", False)):
        assert next(parser.parse([best.tokens], 1, 8, root=[label]))[0].complete == complete


def test_an_ablation_starts_from_another_run_and_is_reported(root, tmp_path):
    overrides = f"start_from={root}", "xf1.epochs=0", "guide.epochs=0"
    train(configure(*overrides), root / "train", root / "dev", tmp_path / "run")
    assert not (tmp_path / "run" / "lists").exists()
    log = "checkpoints/margin/metrics.jsonl"
    assert (tmp_path / "run" / log).read_text() == (root / log).read_text()

    shutil.copy(root / "dev", tmp_path / "dev.mrg")
    groups = {"control": [root / "margin"], "copy": [tmp_path / "run"]}
    [table] = ablation(Report(Scorer(tmp_path, ["dev"]), groups))
    assert list(map(str, table.rows[1][:5])) == ["copy", "100.00", "100.00", "100.00", "+0.00"]

    # The guide's weights in the score may change on resuming, while the networks stay the same.
    manifest = storage.read_json(path := tmp_path / "run" / "margin" / storage.MANIFEST)
    storage.write_json(path, manifest | {"weighting": {"base": 1e6}})
    [table] = ablation(Report(Scorer(tmp_path, ["dev"]), groups))
    assert table.rows[1][3].value < 100


def test_the_reranker_learns_from_guided_lists_and_reads_the_guide(root, tmp_path):
    config = configure("guide.folds=2", "scorer.contextual=true", f"start_from={root}")
    train(config, root / "train", root / "dev", tmp_path)
    parser, sentences = load(tmp_path), [words_of(tree) for tree in TEST]
    assert [parses[0].tree for parses in parser.parse(sentences)] == TEST
    folds = [read_lists(path) for path in sorted(tmp_path.glob("checkpoints/jackknife/*.npz"))]
    assert [len(fold) for fold in folds] == [101, 101]

    ours = np.concatenate([each.states for each in folds[1]])
    final = np.concatenate([each.states for each in guided_lists(parser.model, folds[1])])
    assert np.square(ours - final).mean() < 0.25 * final.var()

    def first_phrase(text):
        return parser.phrase_vectors(parse_penn(ADDRESS.format(text)))[0].vector

    assert not np.allclose(first_phrase("soup"), first_phrase("He"), atol=1e-5)


def test_the_guide_reads_a_frozen_encoder_of_which_the_model_keeps_a_copy(root, tmp_path):
    source = shutil.copytree(BUNDLED_MODELS / "ccg", tmp_path / "source")
    config = configure(f"guide.encoder={source}", f"start_from={root}")
    for _ in ("start", "resume"):
        train(config, root / "train", root / "dev", tmp_path / "run")
    shutil.rmtree(source)
    parser, sentences = load(tmp_path / "run"), [words_of(tree) for tree in TEST]
    assert [parses[0].tree for parses in parser.parse(sentences)] == TEST

    ccg = load_ccg("ccg")
    theirs = ccg.design.tag(ccg.params, ccg.design.encode(sentences)).states
    ours = encode(parser.model.design, sentences).values.vector[:, -theirs.shape[1] :]
    np.testing.assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.parametrize("rank", [0, 2])
def test_the_guide_reads_a_pretrained_encoder(root, roberta, rank, tmp_path, command):  # noqa: F811
    base = shutil.copytree(roberta, tmp_path / "base")
    (trees := tmp_path / "short.auto").write_text(f"{HYPHENATED}\n" * 30)
    settings = f"pretrained={base}", f"adapters.rank={rank}", "words.vectors=none"
    flags = [f"--set={each}" for each in (*settings, "greedy.epochs=1", "xf1.epochs=0")]
    flags += f"--train={trees}", f"--dev={trees}", f"--config={TINY}"
    assert command("train", *flags, f"--workdir={tmp_path}/ccg")[0] == 0
    config = configure(f"guide.encoder={tmp_path}/ccg", f"start_from={root}")
    train(config, root / "train", root / "dev", tmp_path / "run")

    ccg, sentences = load_ccg(tmp_path / "ccg"), [words_of(tree) for tree in TEST]
    theirs = ccg.design.tag(ccg.params, ccg.design.encode(sentences)).states
    shutil.rmtree(tmp_path / "ccg")
    moved = shutil.move(base, tmp_path / "moved")
    parser = load(tmp_path / "run/checkpoints/guide/start", moved, "float32")
    assert (parser.dtype, parser.is_light) == ("float32", False)
    ours = encode(parser.model.design, sentences).values.vector[:, -theirs.shape[1] :]
    np.testing.assert_allclose(ours, theirs, atol=0.02)
    status, output, _ = command("parse", f"--model={tmp_path}/run", f"--base={moved}", stdin="He")
    assert status == 0 and words_of(parse_penn(output)) == ["He"]


def test_the_grammar_learns_questions_without_their_mark(tmp_path):
    bare = "(TOP (SQ (VBZ Is) (NP (PRP he) (-NONE- *)) (ADJP (JJ well))))"
    (path := tmp_path / "train").write_text(bare.replace("well))", "well)) (. ?)") + "\n")
    pcfg, words = Pcfg(counts_with_unmarked(configure(), path)), ["Is", "he", "well"]
    [tree] = unbinarise(pcfg.parse(words, 1), pcfg.labels, words)
    assert tree == parse_penn(bare.replace(" (-NONE- *)", ""))


def test_a_model_without_an_encoder_is_refused():
    with pytest.raises(InputError, match="cvg: has no built-in encoder"):
        checked(read_settings(None, [*SMALL.split(), "guide.encoder=cvg"]))


def test_a_teacher_s_trees_teach_the_guide(root, tmp_path):
    (text := tmp_path / "text").write_text("".join(" ".join(words_of(t)) + "\n" for t in TEST))
    job = Job(str(root), [text], 1000, HeldOut([words_of(TEST[0])]))
    write_trees(job, extra := tmp_path / "extra.mrg")
    assert set(read_penn(extra)) == set(TEST) - {TEST[0]}

    odd = "(TOP (S (NP (PRP He)) (VP (VBZ eats) (NP (NN He) (PRP pork))) (. .)))"
    extra.write_text(f"{odd}\n" * 200 + "(TOP (TITLE (NN pork)))\n")
    config = configure(f"guide.extra={extra}", "guide.epochs=4", f"start_from={root}")
    train(config, root / "train", root / "dev", tmp_path / "run")
    model = load_model(tmp_path / "run/checkpoints/guide/4")
    data = encode(model.design, [words_of(parse_penn(odd))])
    [(_, logits)] = guide_logits(model.design, model.params["guide"], data)
    tags = [model.design.pcfg.labels[tag].name for tag in logits.tags.argmax(1)]
    assert tags[2:4] == ["NN", "PRP"]

    extra.write_text("(TOP (TITLE (NN pork)))\n")
    with pytest.raises(InputError, match=r"guide\.extra"):
        train(config, root / "train", root / "dev", tmp_path / "run")
    with pytest.raises(InputError, match="has no usable tree: each is too long"):
        train(config, root / "train", root / "dev", tmp_path / "other")


@pytest.mark.parametrize("setting", ["guide.folds=1", "scorer.contextual=true"])
def test_the_guided_lists_need_folds(setting):
    with pytest.raises(InputError, match=setting.partition("=")[0]):
        checked(read_settings(None, [*SMALL.split(), setting]))
