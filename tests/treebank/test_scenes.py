import pytest

from xccg.grammar.derivation import Node, leaves, postorder
from xccg.treebank.scenes import scenes
from xccg.treebank.scenes.lexicon import read_lexicon


@pytest.fixture(scope="module")
def made():
    return list(scenes(600, seed=0))


def test_the_seed_decides_the_sentences(made):
    assert len(made) == 600
    assert list(scenes(20, seed=0)) == made[:20] != list(scenes(20, seed=1))


def test_every_node_follows_a_rule(made):
    rules = {n.rule.name for d in made for n in postorder(d) if isinstance(n, Node)}
    assert rules <= {"fa", "ba", "fc", "bx", "conj", "coord", "lp", "rp", "lex", "tr"}


def test_there_are_all_moods_with_and_without_a_stop(made):
    assert {d.category.text for d in made} == {"S[dcl]", "S[q]", "S[wq]", r"S[b]\NP", "NP"}
    assert 0.4 < sum(leaves(d)[-1].pos == "." for d in made) / len(made) < 0.7
    assert all(len(leaves(d)) <= 25 and leaves(d)[-1].word != "," for d in made)


def test_a_verb_agrees_with_a_plain_subject(made):
    pairs = set()
    for node in (n for d in made for n in postorder(d) if isinstance(n, Node)):
        if [c.text for c in node.child_categories] == ["NP", r"S[dcl]\NP"]:
            subject, predicate = ([leaf.pos for leaf in leaves(c)] for c in node.children)
            if set(subject[:-1]) <= {"DT", "JJ", "CD"} and predicate[0] in ("VBZ", "VBP"):
                pairs.add((subject[-1], predicate[0]))
    assert {p for p in pairs if p[0] != "PRP"} == {("NN", "VBZ"), ("NNS", "VBP")}


@pytest.mark.parametrize(
    "forms",
    [
        "chop chops chopping chopped",
        "carry carries carrying carried",
        "tie ties tying tied",
        "ski skis skiing skied",
        "open opens opening opened",
        "go goes going gone",
    ],
)
def test_verbs_are_inflected(forms):
    base, *rest = forms.split()
    assert [read_lexicon().inflect(base, tag) for tag in ("VBZ", "VBG", "VBN")] == rest


def test_every_name_in_the_lexicon_is_defined():
    lexicon = read_lexicon()
    frames = [frame for table in lexicon.frames.values() for frame in table]
    patterns = [p for f in frames for p in ((f.subject,), *f.complements, *f.adjuncts)]
    patterns += [p for k in lexicon.kinds.values() for p in (k.modifiers, *k.attributes)]
    patterns += [p for phrases in lexicon.phrases.values() for p in phrases]
    names = {n for p in patterns for item in p for n in item.split("/") if n[0].isupper()}
    known = {*lexicon.kinds, *lexicon.groups, *lexicon.phrases, *lexicon.modifiers}
    assert names - known == {"TO", "ING", "BARE"}
