"""Gives our output to the programs that read it. `.ci/consumers` installs them and runs this."""

import json
import os
import re
import subprocess
from urllib.parse import unquote

import conllu
import nltk

from tests.formats.samples import PRINTABLE, UNPRINTABLE, awkward, document, phrase, treebank
from xccg.formats.escaping import encodable, field
from xccg.formats.penn import format_penn
from xccg.grammar.derivation import Sentence, Unparsed, glue, leaves
from xccg.grammar.tree import Tree

ENTRIES = awkward() + [[sentence] for sentence in treebank()[:20]]
LONG = [[Sentence("deep", phrase(["a"] * 1000))], [Sentence("bits", glue([phrase(["a"])] * 1000))]]
WORDS_IN_PROLOG = """
word(Node, Word) :- compound(Node),
  (Node = t(_, Word, _, _, _, _) -> true ; arg(_, Node, Child), word(Child, Word)).
main :- forall(ccg(_, Tree), (findall(C, (word(Tree, W), atom_codes(W, C)), Cs), write(Cs), nl)).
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


def test_conllu():
    sentences = conllu.parse(document("conllu", ENTRIES))
    assert [s.metadata["sent_id"] for s in sentences if not s] == ["7"]
    for sentence, parse in zip(filter(None, sentences), parses(ENTRIES), strict=True):
        tokens = leaves(parse.derivation)
        assert [token["form"] for token in sentence] == [field(leaf.word) for leaf in tokens]
        assert [token["misc"]["Cat"] for token in sentence] == [t.category.text for t in tokens]
        assert all(isinstance(token["deps"], list | None) for token in sentence)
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
