import gzip

import pytest

from tests.grammar.notation import arcs, cat, tree
from xccg.formats.auto import read_auto
from xccg.formats.deps import read_deps
from xccg.grammar.coindexation import Dependency
from xccg.grammar.conventions import CONVENTIONS
from xccg.grammar.dependencies import extract
from xccg.metrics.dependency_scores import analyse, count, scores

CCGBANK = CONVENTIONS["ccgbank"]
TO_GO = "{ to=VP[to]/VP[b] go=VP[b] }"
WE_SAW = "{ {S/VP we=NP } saw=VP[dcl]/NP }"

CASES = {
    "determiner and adjective": (
        "{ { the=DET { old=N/N dog=N } } naps=VP[dcl] }",
        "the.1>dog old.1>dog naps.1>dog",
    ),
    "possessive": (r"{ { Al=NP 's=DET\NP } dog=N }", "'s.1>dog 's.2>Al"),
    "adverb": ("{ we=NP { nap=VP[dcl] often=ADV } }", "nap.1>we often.2>nap"),
    "composed adjectives": (
        "{ { very=(N/N)/(N/N) { big=N/N red=N/N } } dog=N }",
        "very.2>big big.1>dog red.1>dog",
    ),
    "auxiliary": (
        "{ we=NP { {VP[dcl]/VP[b] will=VP[dcl]/VP[b] not=ADV } go=VP[b] } }",
        "will.1>we will.2>go not.2>will go.1>we",
    ),
    "base-form be has no subject": (
        "{ we=NP { will=VP[dcl]/VP[b] { be=VP[b]/VP[pss] seen=VP[pss] } } }",
        "will.1>we will.2>be be.2>seen seen.1>we",
    ),
    "there is not the subject of be": (
        "{ there=NP { will=VP[dcl]/VP[b] { be=VP[b]/NP rain=NP } } }",
        "will.1>there will.2>be be.2>rain",
    ),
    "raising": (
        f"{{ we=NP {{ seem=VP[dcl]/VP[to] {TO_GO} }} }}",
        "seem.1>we seem.2>to to.2>go go.1>we",
    ),
    "object control": (
        f"{{ we=NP {{ {{ persuaded=(VP[dcl]/VP[to])/NP him=NP }} {TO_GO} }} }}",
        "persuaded.1>we persuaded.2>to persuaded.3>him to.2>go go.1>him",
    ),
    "subject control": (
        f"{{ we=NP {{ {{ Promised=(VP[dcl]/VP[to])/NP him=NP }} {TO_GO} }} }}",
        "Promised.1>we Promised.2>to Promised.3>him to.2>go go.1>we",
    ),
    "a verb shaped like a modifier": (
        "{ we=NP { can=VP[dcl]/VP[b] { help=VP[b]/VP[b] cook=VP[b] } } }",
        "can.1>we can.2>help help.1>we help.2>cook cook.1>we",
    ),
    "control into an adjunct": (
        "{ we=NP { won=VP[dcl] { by=ADV/VP[ng] trying=VP[ng] } } }",
        "won.1>we by.2>won by.3>trying trying.1>we",
    ),
    "small clause": (
        "{ { with=(ADV/VP[adj])/NP Al=NP } away=VP[adj] }",
        "with.3>away with.4>Al away.1>Al",
    ),
    "tough": (
        "{ it=NP { is=VP[dcl]/VP[adj] { easy=VP[adj]/(VP[to]/NP)"
        " { to=VP[to]/VP[b] see=VP[b]/NP } } } }",
        "is.1>it is.2>easy easy.1>it easy.2>to to.2>see see.2>it",
    ),
    "extraposition": (
        rf"{{ it=NP {{ {{ is=((S[dcl]\NP[expl])/VP[to])/VP[adj] hard=VP[adj] }} {TO_GO} }} }}",
        "is.1>it is.2>to is.3>hard to.2>go",
    ),
    "cleft": (
        r"{ it=NP { { was=((S[dcl]\NP[expl])/(NP\NP))/NP Al=NP }"
        r" { who=(NP\NP)/VP[dcl] left=VP[dcl] } } }",
        "was.1>it was.2>who was.3>Al who.1>Al who.2>left left.1>Al",
    ),
    "object relative": (
        rf"{{ dogs=NP {{ that=(NP\NP)/(S[dcl]/NP) {WE_SAW} }} }}",
        "that.1>dogs that.2>saw saw.1>we saw.2>dogs",
    ),
    "relative without a pronoun": (rf"{{ dogs=NP {{NP\NP {WE_SAW} }} }}", "saw.1>we saw.2>dogs"),
    "whose": (
        r"{ men=NP { { whose=((NP\NP)/VP[dcl])/N dogs=N } bark=VP[dcl] } }",
        "whose.1>men whose.2>bark whose.3>dogs bark.1>dogs",
    ),
    "free relative": (f"{{ what=NP/(S[dcl]/NP) {WE_SAW} }}", "what.1>saw saw.1>we saw.2>what"),
    "pied piping of a preposition": (
        rf"{{ towns=NP {{ {{ to=(NP\NP)/NP which=((NP\NP)/VP[to])\((NP\NP)/NP) }} {TO_GO} }} }}",
        "to.2>towns which.1>towns which.2>to which.3>to to.2>go",
    ),
    "pied piping of a noun phrase": (
        r"{ men=NP { { { {NP/(NP\NP) two=NP } of=(NP\NP)/NP }"
        r" whom=((NP\NP)/VP[dcl])\(NP/NP) } left=VP[dcl] } }",
        "of.1>two of.2>men whom.1>men whom.2>left whom.3>of left.1>two",
    ),
    "question": (
        "{ { which=(S[wq]/(S[q]/NP))/N dog=N } { { did=(S[q]/VP[b])/NP we=NP } see=VP[b]/NP } }",
        "which.1>did which.2>dog did.1>see did.2>we see.1>we see.2>dog",
    ),
    "how": (
        "{ { how=(S[wq]/(S[q]/VP[adj]))/VP[adj] tall=VP[adj] } { is=(S[q]/VP[adj])/NP he=NP } }",
        "how.1>is how.2>tall is.1>tall is.2>he tall.1>he",
    ),
    "topicalisation": (f"{{ {{S/(S/NP) that=NP }} {WE_SAW} }}", "saw.1>we saw.2>that"),
    "participle": (r"{ dogs=NP {NP\NP seen=VP[pss] } }", "seen.1>dogs"),
    "infinitive on a noun": (rf"{{ plan=N {{N\N {TO_GO} }} }}", "to.2>go go.1>plan"),
    "infinitive on a noun phrase": (rf"{{ men=NP {{NP\NP {TO_GO} }} }}", "to.2>go"),
    "participial adjunct": ("{ we=NP { left=VP[dcl] {ADV waving=VP[ng] } } }", "left.1>we"),
    "gerund": ("{ {NP singing=VP[ng] } helps=VP[dcl] }", "helps.1>singing"),
    "quotation": (
        r"{ { { ``=LQU { we=NP won=VP[dcl] } } ''=RQU } { he=NP said=(S[dcl]\S[dcl])\NP } }",
        "won.1>we said.1>won said.2>he",
    ),
    "parenthetical": (
        "{ {S/S { {S/VP he=NP } said=VP[dcl]/S[dcl] } ,=, } { we=NP won=VP[dcl] } }",
        "said.1>he said.2>won won.1>we",
    ),
    "coordination": (
        "{ { Al=NP { and=conj Bo=NP } } { sang=VP[dcl] { or=conj left=VP[dcl] } } }",
        "sang.1>Al sang.1>Bo left.1>Al left.1>Bo",
    ),
    "coordination as other parsers write it": (
        r"{ { Al=NP {NP\NP ,=, { and=conj Bo=NP } } } left=VP[dcl] }",
        "left.1>Al left.1>Bo",
    ),
    "unlike conjuncts": (
        "{ is=VP[dcl]/VP[adj] { rich=VP[adj] {VP[adj][conj] and=conj king=NP } } }",
        "is.2>rich is.2>king",
    ),
    "right-node raising": (
        f"{{ {{ {WE_SAW} {{ and=conj {{ {{S/VP he=NP }} fed=VP[dcl]/NP }} }} }} it=NP }}",
        "saw.1>we saw.2>it fed.1>he fed.2>it",
    ),
    "argument clusters": (
        r"{ gave=(VP[dcl]/NP)/NP { { {(VP/NP)\((VP/NP)/NP) Al=NP } {VP\(VP/NP) tea=NP } }"
        r" { and=conj { {(VP/NP)\((VP/NP)/NP) Bo=NP } {VP\(VP/NP) jam=NP } } } } }",
        "gave.2>tea gave.2>jam gave.3>Al gave.3>Bo",
    ),
    "an adjective after a preposition": (
        r"{ men=NP { in=(NP\NP)/VP[adj] white=VP[adj] } }",
        "in.1>men in.2>white",
    ),
}


@pytest.mark.parametrize(("text", "expected"), CASES.values(), ids=list(CASES))
def test_constructions(text, expected):
    assert arcs(text, CCGBANK) == sorted(expected.split())


def test_a_redirected_dependency_keeps_its_label_and_gains_the_rule_id():
    found = extract(tree(r"{ dogs=NP {NP\NP barking=VP[ng] } }"), CCGBANK)
    assert found == [Dependency(1, cat("VP[ng]"), 1, 0, rule=3)]


@pytest.mark.parametrize(
    ("predicate", "category", "slot", "argument", "rule", "scored"),
    [
        ("and", "conj", 1, "dogs", 0, False),
        ("go", "VP[b]", 1, "men", 7, False),
        ("go", "VP[b]", 1, "plan", 9, True),
        ("waving", "ADV", 2, "left", 4, False),
        ("to", "VP[to]/VP[b]", 1, "we", 0, False),
        ("to", "VP[to]/VP[b]", 2, "go", 0, True),
        ("see", "VP[b]/NP", 1, "man", 6, False),
        ("see", "VP[b]/NP", 1, "man", 0, True),
        ("be", "VP[b]/VP[adj]", 1, "we", 0, False),
        ("be", "VP[b]/VP[adj]", 1, "plan", 9, True),
        ("seem", "VP[b]/VP[adj]", 1, "we", 0, True),
        ("been", "VP[pt]/NP", 1, "There", 0, False),
        ("been", "VP[pt]/NP", 1, "It", 0, True),
    ],
)
def test_the_filter(predicate, category, slot, argument, rule, scored):
    dependency = Dependency(0, cat(category), slot, 1, rule)
    assert CCGBANK.is_scored(dependency, [predicate, argument]) == scored


@pytest.mark.parametrize(
    "name",
    ["ccgweb", "fracas-candc", "fracas-easyccg", "sick-candc", "sick-depccg", "sick-easyccg"],
)
def test_agreement_with_candc(shared, name):
    folder = shared / "dependencies"
    with gzip.open(folder / f"{name}.status.gz", "rt") as lines:
        accepted = [line.split()[1] == "ok" for line in lines]
    sentences = read_auto(folder / f"{name}.auto.gz")
    counts = []
    for ok, sentence, listing in zip(
        accepted, sentences, read_deps(folder / f"{name}.gold_deps.gz"), strict=True
    ):
        if ok:
            ours = analyse(sentence.derivation, CCGBANK)
            counts.append(count(ours._replace(dependencies=listing.dependencies), ours))
    result = scores(counts)
    print(f"{name}: {len(counts)} trees, LF {result['lf']:.2f}")
    assert result["lf"] >= 99.0
