import pytest

from tests.grammar.notation import cat
from xccg.grammar.spellings import known_spelling
from xccg.text.tagged import split_tagged


@pytest.mark.parametrize(
    ("token", "word", "pos", "category"),
    [
        ("We|we|PRP|O", "We", "PRP", None),
        ("John|NNP|I-PER", "John", "NNP", None),
        ("John|NNP|PERSON", "John", "NNP", None),
        ("John|NNP|I-NP|I-PER", "John", "NNP", None),
        ("Kent|NNP|B-geo", "Kent", "NNP", None),
        ("said|say|VBD|_|_", "said", "VBD", None),
        ("hunts|hunt|VBZ", "hunts", "VBZ", None),
        ("geese|goose|NNS|O|B-NP", "geese", "NNS", None),
        ("We|XX|XX|XX|XX", "We", "XX", None),
        (",|,|,|O", ",", ",", None),
        (",|,|,|O|O|,", ",", ",", ","),
        ("a|b|a|b|NN|O", "a|b", "NN", None),
        ("DT|DT|NNP", "DT", "NNP", None),
        ("the|the|DT|I-NP|O|NP[nb]/N", "the", "DT", "DET"),
        (r"now|RB|(S[X]\NP)\(S[X]\NP)", "now", "RB", "ADV"),
        ("up|RP|PR", "up", "RP", "PR"),
    ],
)
def test_other_tools_fields(token, word, pos, category):
    assert split_tagged([token]) == ([word], [(pos, category and cat(category))])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Owls|owl|NNS saw|see|VBD us|we|PRP .|.|.", "Owls saw us ."),
        ("Most|much|ADJ went|go|VERB home|home|NOUN", "Most went home"),
        ("an|a|DT|NP/N owl|owl|NN|N", "an owl"),
        ("a|b|NN sleeps|VBZ", "a|b sleeps"),
    ],
)
def test_one_plain_lemma_shows_that_the_sentence_has_them(line, words):
    assert split_tagged(line.split())[0] == words.split()


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("NP/N", "DET"),
        (r"(NP/N)\NP", r"DET\NP"),
        ("PR", "ADV"),
        ("(VP[dcl]/NP)/PR", "VP[dcl]/NP"),
        ("(VP[dcl]/PR)/NP", "VP[dcl]/NP"),
    ],
)
def test_a_category_is_respelt_only_if_that_makes_it_known(theirs, ours):
    theirs, ours = cat(theirs), cat(ours)
    assert known_spelling(theirs, {ours}.__contains__) == ours
    assert known_spelling(theirs, {ours, theirs}.__contains__) == theirs
    assert known_spelling(theirs, set().__contains__) == theirs
