import dataclasses
import re
from pathlib import Path

import pytest
import z3

from tests.logic.given import HERE, name, parse_of, tree
from xccg.entailment import read_axioms
from xccg.errors import InputError
from xccg.formats.wordnet import WordNet
from xccg.grammar.agreement import align
from xccg.grammar.derivation import Sentence, glue
from xccg.logic.inference import Reasoner
from xccg.logic.lexicon import bundled_lexicon

WORDNET = Path("/usr/share/wordnet")
PROBLEMS = (HERE / "problems.txt").read_text("utf-8").splitlines()[1:]
REASONER = Reasoner(bundled_lexicon(), timeout=120)


def decide(*texts, **options):
    """Each text is a stored sentence, or a derivation."""
    *premises, hypothesis = (
        [[parse_of(text) if isinstance(text, str) else Sentence("1", text)]] for text in texts
    )
    return dataclasses.replace(REASONER, **options).decide(premises, hypothesis)


def running(determiner, noun, *, denied=False):
    category = r"(S[dcl]\NP)/(S[ng]\NP)"
    auxiliary = f"is VBZ {category}"
    auxiliary = [category, auxiliary, r"not RB (S\NP)\(S\NP)"] if denied else auxiliary
    subject = (f"{determiner} DT NP[nb]/N", f"{noun} NN N")
    return tree((subject, (auxiliary, r"running VBG S[ng]\NP")))


@pytest.mark.parametrize("line", PROBLEMS)
def test_problem(line):
    answer, problem = line.split(": ", 1)
    verdict = decide(*re.split(r" \| | => ", problem))
    assert ("contradictory" if verdict.contradictory else verdict.answer) == answer


def test_a_proof_names_only_the_premises_and_axioms_that_it_used():
    verdict = decide("Omar sang.", "Lena left.", "Someone left.")
    assert (verdict.answer, verdict.premises, verdict.axioms) == ("yes", [1], ["person(lena)"])


def test_premises_that_contradict_each_other_are_named_and_prove_nothing():
    verdict = decide("Lena left.", "Omar sang.", "Lena did not leave.", "Omar sang.")
    assert (verdict.answer, verdict.contradictory, verdict.premises) == ("unknown", True, [0, 2])


def test_a_countermodel_makes_the_premise_true_and_the_hypothesis_false():
    verdict = decide("Rex is a dog.", "Rex is brown.", explain=True)
    [rex] = (fact.removeprefix("rex = ") for fact in verdict.countermodel if "rex" in fact)
    assert f"dog({rex})" in verdict.countermodel
    assert f"brown({rex})" not in verdict.countermodel
    assert verdict.formulas == ["dog(rex)", "brown(rex)"]


@pytest.mark.parametrize(
    ("determiner", "scenes", "answer"),
    [("a", True, "no"), ("a", False, "unknown"), ("the", False, "no"), ("some", True, "unknown")],
)
def test_which_subjects_are_one_individual(determiner, scenes, answer):
    texts = running(determiner, "dog"), running(determiner, "dog", denied=True)
    assert decide(*texts, scenes=scenes).answer == answer


def test_by_default_a_dog_that_is_not_running_may_be_another_dog():
    assert decide(running("a", "dog"), running("a", "dog", denied=True)).answer == "unknown"


def test_a_problem_past_its_time_is_a_timeout(monkeypatch):
    monkeypatch.setattr("z3.Solver.check", lambda *_: z3.unknown)
    assert decide("Lena left.", "Omar sang.").answer == "timeout"


def test_fragments_and_misread_logical_words_prove_nothing():
    pieces = glue([tree(name("Lena")), parse_of("Omar sang.").derivation])
    assert "fragments" in decide(pieces, "Omar sang.").error
    misread = tree((name("Omar"), (r"sang VBD (S[dcl]\NP)/(S[adj]\NP)", r"not RB S[adj]\NP")))
    assert "'not': the lexicon has no entry" in decide(misread, "Omar sang.").error


def test_a_user_s_axioms_hold_in_every_world(tmp_path):
    (path := tmp_path / "axioms").write_text("# Ships\n\nall x.(boat(x) -> red(x))\n")
    texts = "Lena wants Omar to buy a boat.", "Lena wants Omar to buy a red boat."
    assert decide(*texts).answer == "unknown"
    assert decide(*texts, axioms=read_axioms(path)).axioms == ["all x1.(boat(x1) -> red(x1))"]
    path.write_text("\nall x.(boat(y) -> red(x))\n")
    with pytest.raises(InputError, match="axioms:2: y is not bound"):
        read_axioms(path)


@pytest.mark.skipif(not WORDNET.is_dir(), reason="wordnet-base is not installed")
def test_wordnet():
    relation = WordNet(WORDNET).relation
    pairs = [("poodle", "animal"), ("couch", "sofa"), ("animal", "poodle"), ("cat", "man")]
    answers = [decide(running("a", a), running("a", b), wordnet=relation).answer for a, b in pairs]
    assert answers == ["yes", "yes", "unknown", "unknown"]
    assert (relation("wet", "dry", "a"), relation("sprint", "run", "v")) == ("excludes", "implies")


def test_a_shared_phrase_is_parsed_alike():
    def parses(subject, noun_score):
        verb, thing, where = r"saw VBD (S[dcl]\NP)/NP", ["NP", "owls NNS N"], name("Rome")
        on_verb = ((verb, thing), (r"in IN ((S\NP)\(S\NP))/NP", where))
        on_noun = (verb, (thing, (r"in IN (NP\NP)/NP", where)))
        scored = zip((on_verb, on_noun), (0, noun_score), strict=True)
        return [Sentence("1", tree((name(subject), phrase)), score) for phrase, score in scored]

    sure, unsure = parses("Lena", 5), parses("Omar", -1)
    assert align([unsure]) == [unsure[0].derivation]
    assert align([sure, unsure]) == [sure[1].derivation, unsure[1].derivation]
