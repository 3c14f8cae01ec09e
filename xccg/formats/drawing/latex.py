"""A LaTeX document that pdflatex sets with its basic packages and fonts alone."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from xccg.formats.drawing.layout import Layout, caption, panels, unparsed_caption
from xccg.grammar.derivation import Sentence

HEADER = r"""\documentclass{article}
\usepackage[landscape,margin=15mm]{geometry}
\usepackage{graphicx}
\setlength{\parindent}{0pt}
\setlength{\parskip}{2ex}
% \ccgline{words}{rule} and \ccgcat{words}{category} span that many words.
\newcommand{\ccgline}[2]{\multicolumn{#1}{c}{\hrulefill\raisebox{-.4ex}{\scriptsize#2}}}
\newcommand{\ccgcat}[2]{\multicolumn{#1}{c}{\textsf{#2}}}
% A character that the fonts lack, by its code point.
\newcommand{\ccgchar}[1]{{\scriptsize[U+#1]}}
% \derivation{words}{rows} shrinks to fit the page if it must.
\newcommand{\derivation}[2]{%
  \sbox0{\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{.75}%
    \begin{tabular}{*{#1}{c}}#2\end{tabular}}%
  \ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
  \ifdim\dimexpr\ht0+\dp0>.9\textheight\sbox0{\resizebox*{!}{.9\textheight}{\usebox0}}\fi
  \usebox0\par}
\begin{document}

"""
FOOTER = "\\null\n\\end{document}\n"
WIDTH = 150
"""In cells: about what a page holds."""
_LONGEST_WORD = 40

_COMMANDS = {
    **{character: "\\" + character for character in "#%&_"},
    **{character: f"$\\{character}$" for character in "{}"},
    **{character: f"${character}$" for character in "<>|"},
    **{character: rf"\texttt{{\symbol{{{ord(character)}}}}}" for character in '"^~'},
    **{"\\": r"$\backslash$", "$": r"\symbol{36}", "\xa0": "~", "…": r"\dots{}"},
    **{"‘": "`{}", "’": "'{}", "“": "``{}", "”": "''{}", "–": "--{}", "—": "---{}"},
    **{"ß": r"\ss{}", "æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}"},
    **{"ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "£": r"\textit{\symbol{36}}"},
}
_MARKS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip(_MARKS, "`'^~=u.\"rHvc", strict=True))
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[!?])(?=[`‘“])")


def _character(character: str) -> str:
    if character in _COMMANDS or character.isascii():
        return _COMMANDS.get(character, character)
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return rf"\ccgchar{{{ord(character):04X}}}"


def _escaped(text: str) -> str:
    runs = _LIGATURE.split(unicodedata.normalize("NFC", text))
    return "{}".join("".join(map(_character, run)) for run in runs)


def _word(word: str) -> str:
    """A long one takes several lines, since TeX has a greatest width."""
    lines = [
        f"{{{_escaped(word[i : i + _LONGEST_WORD])}}}" for i in range(0, len(word), _LONGEST_WORD)
    ]
    return lines[0] if len(lines) == 1 else "\\shortstack{" + "\\\\".join(lines) + "}"


def _rows(layout: Layout) -> Iterator[str]:
    yield " & ".join(map(_word, layout.words))
    for row in layout.rows:
        lines: list[str] = []
        categories: list[str] = []
        at = 0
        for start, end, symbol, category in row:
            skipped = [""] * (start - at)
            lines += [*skipped, rf"\ccgline{{{end - start}}}{{{_escaped(symbol)}}}"]
            categories += [*skipped, rf"\ccgcat{{{end - start}}}{{{_escaped(category)}}}"]
            at = end
        yield from (" & ".join(lines), " & ".join(categories))


def format_latex(parses: Sequence[Sentence], _: object) -> str:
    blocks = []
    for rank, parse in enumerate(parses, 1):
        blocks.append(_escaped(caption(parse, rank, len(parses))) + r"\par\nopagebreak")
        for panel in panels(parse.derivation, WIDTH):
            rows = " \\\\\n".join(_rows(panel))
            blocks.append(f"\\derivation{{{len(panel.words)}}}{{\n{rows}}}")
    return "\n".join(blocks) + "\n\n"


def unparsed_latex(name: str, reason: str, _: object) -> str:
    return _escaped(unparsed_caption(name, reason)) + "\n\n"
