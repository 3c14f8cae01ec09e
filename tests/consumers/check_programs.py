"""Gives our output to the programs that read it. `.ci/consumers` installs them and runs this."""

import json
import os
import re
import subprocess
from urllib.parse import unquote

import conllu
import nltk
from udtools.validator import Validator

from tests.formats.samples import PRINTABLE, RULES, UNPRINTABLE, awkward, document, phrase, treebank
from xccg.formats.escaping import encodable
from xccg.formats.penn import format_penn
from xccg.grammar.derivation import Leaf, Sentence, Unparsed, glue, leaves
from xccg.grammar.tree import Tree

ENTRIES = awkward() + [[sentence] for sentence in treebank()[:20]]
LONG = [[Sentence("deep", phrase(["a"] * 1000))], [Sentence("bits", glue([phrase(["a"])] * 1000))]]
WORDS_IN_PROLOG = """
word(Node, Word) :- compound(Node),
  (Node = t(_, Word, _, _, _, _) -> true ; arg(_, Node, Child), word(Child, Word)).
main :- forall(ccg(_, Tree), (findall(C, (word(Tree, W), atom_codes(W, C)), Cs), write(Cs), nl)).
"""


# A rule holds if plain unification matches its parts. Bindings last, as they do in Boxer's clause.
RULES_IN_PROLOG = r"""
cat(Node, C) :- arg(1, Node, C).
rule(t(_, _, _, _, _, _)).
rule(fa(X, L, R)) :- cat(L, X/Y), cat(R, Y).
rule(ba(X, L, R)) :- cat(L, Y), cat(R, X\Y).
rule(fc(X/Z, L, R)) :- cat(L, X/Y), cat(R, Y/Z).
rule(bc(X\Z, L, R)) :- cat(L, Y\Z), cat(R, X\Y).
rule(bxc(X/Z, L, R)) :- cat(L, Y/Z), cat(R, X\Y).
rule(gfc(C, N, L, R)) :- cat(L, X/Y), cat(R, D), passed(N, C, D, X, Y).
rule(gbc(C, N, L, R)) :- cat(R, X\Y), cat(L, D), passed(N, C, D, X, Y).
rule(gbxc(C, N, L, R)) :- rule(gbc(C, N, L, R)).
rule(conj(X\X, X, L, R)) :- cat(L, C), memberchk(C, [conj, comma, semi]), cat(R, X).
rule(lp(X, _, R)) :- cat(R, X).
rule(rp(X, L, _)) :- cat(L, X).
rule(lx(_, X, T)) :- cat(T, X).
rule(tr(C, T)) :- cat(T, A), memberchk(C, [X/(X\A), X\(X/A), X/(X/A)]).
rule(funny(X, L, R)) :- cat(L, conj), cat(R, X).
rule(appo(X, L, R)) :- cat(L, X), cat(R, X).
rule(ltc(_, L, _)) :- cat(L, comma).
rule(rtc(_, _, R)) :- cat(R, comma).
passed(0, X, Y, X, Y).
passed(N, C, D, X, Y) :- N > 0, M is N - 1, C =.. [S, A, Z], D =.. [S, B, Z], passed(M, A, B, X, Y).
node(Term) :- compound(Term), \+ Term = _/_, \+ Term = _\_, \+ Term = _:_.
holds(Node) :- ( rule(Node) -> true ; functor(Node, Name, _), write(Name), write(' '), fail ),
  Node =.. [_|Parts], include(node, Parts, Children), maplist(holds, Children).
main :- forall((ccg(Id, Tree), \+ holds(Tree)), writeln(Id)).
"""


def parses(entries):
    return [parse for entry in entries if not isinstance(entry, Unparsed) for parse in entry]


def run(folder, *command):
    environment = os.environ | {"LC_ALL": "C.UTF-8"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=300)
    out, err = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    assert done.returncode == 0, out[-2000:] + err[-2000:]
    return out, err


def test_swi_prolog(tmp_path):
    (tmp_path / "ccg.pl").write_bytes(
        (document("prolog", ENTRIES + LONG) + WORDS_IN_PROLOG).encode()
    )
    out, err = run(tmp_path, "swipl", "-q", "-g", "main", "-t", "halt", "ccg.pl")
    found = [["".join(map(chr, word)) for word in json.loads(line)] for line in out.splitlines()]
    trees = (parse.derivation for parse in parses(ENTRIES + LONG))
    assert (err, found) == ("", [[encodable(leaf.word) for leaf in leaves(t)] for t in trees])


def test_each_clause_unifies_as_boxer_needs(tmp_path):
    ruled = (d for d in RULES if isinstance(d, Leaf) or d.rule.name != "other")
    sentences = [*treebank(), *(Sentence(str(i), d) for i, d in enumerate(ruled))]
    text = document("prolog", [[sentence] for sentence in sentences]) + RULES_IN_PROLOG
    (tmp_path / "ccg.pl").write_bytes(text.encode())
    assert run(tmp_path, "swipl", "-q", "-g", "main", "-t", "halt", "ccg.pl") == ("", "")


def test_uds_validator_at_level_2(tmp_path):
    words = phrase(["Zoe", "\u0308", "Zoe\u0308", "\xa0a", "\ufffd"])
    odd = Sentence("a/b", words, offsets=[(i, i + 1) for i in range(5)])
    (path := tmp_path / "ccg.conllu").write_bytes(document("conllu", [*ENTRIES, [odd]]).encode())
    assert Validator(lang="en", level=2).validate_files([str(path)]).passed()


def test_conllu():
    sentences = conllu.parse(document("conllu", ENTRIES))
    assert [s.metadata["sent_id"] for s in sentences if "error" in s.metadata] == ["7"]
    parsed = (s for s in sentences if "error" not in s.metadata)
    for sentence, parse in zip(parsed, parses(ENTRIES), strict=True):
        tokens = leaves(parse.derivation)
        if parse.id != "controls":
            assert [token["form"] for token in sentence] == [leaf.word for leaf in tokens]
        assert [token["misc"]["Cat"] for token in sentence] == [t.category.text for t in tokens]
        assert sentence.to_tree().token["deprel"] == "root"


def test_nltk():
    words = PRINTABLE + UNPRINTABLE
    tree = nltk.Tree.fromstring(format_penn(Tree("S", tuple(Tree("NN", word=w) for w in words))))
    assert [tag for _, tag in tree.pos()] == ["NN"] * len(words)
    assert tree.leaves()[:5] == ["f-LRB-x", ":--RRB-", "a\\b", "a\\", "a|b"]


def test_pdflatex(tmp_path):
    (tmp_path / "ccg.tex").write_bytes(document("latex", ENTRIES + LONG).encode("ascii"))
    out, _ = run(tmp_path, "pdflatex", "-interaction=nonstopmode", "-halt-on-error", "ccg.tex")
    log = (tmp_path / "ccg.log").read_text(errors="replace")
    assert "Output written on ccg.pdf" in out
    assert not re.search("Missing character|Overfull", log)


def test_a_browser(tmp_path):
    """A script added to the page reports each word as shown, and any text that is cut off."""
    probe = """<script>
    const texts = [...document.querySelectorAll("svg text")];
    const outside = texts.filter(text => {
      const a = text.getBoundingClientRect(), b = text.closest("svg").getBoundingClientRect();
      return a.left < b.left || a.right > b.right || a.top < b.top || a.bottom > b.bottom;
    });
    document.body.textContent = encodeURIComponent(JSON.stringify({
      words: texts.map(text => text.textContent), outside: outside.map(text => text.textContent),
      sections: document.querySelectorAll("body > section").length,
      scripts: document.scripts.length,
    }));
    </script>"""
    page = tmp_path / "ccg.html"
    page.write_bytes(document("html", ENTRIES).replace("</body>", probe + "</body>").encode())
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync user-data-dir=profile dump-dom"
    flags += " no-sandbox" * (os.geteuid() == 0)  # Chromium will not start as root with it.
    out, _ = run(tmp_path, "chromium", *(f"--{flag}" for flag in flags.split()), page.as_uri())
    seen = json.loads(unquote(re.search(r"<body>([^<\s]*)", out)[1]))
    assert (seen["sections"], seen["scripts"], seen["outside"]) == (len(parses(ENTRIES)) + 1, 1, [])
    assert set(seen["words"]) >= set(PRINTABLE)
