"""Cutting raw English into the tokens of the revised Penn guidelines, as MASC has them."""

import bisect
import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from xccg.bounds import MAX_TOKEN_LENGTH
from xccg.text.forms import EMAIL, URL, unescape_brackets


class Token(NamedTuple):
    """A word, and the characters `start:end` of the input that it came from."""

    word: str
    start: int
    end: int


def _either(words: str) -> str:
    return f"(?i:{'|'.join(words.split())})".replace("'", _APOSTROPHE)


_APOSTROPHE = "['’ʼ´]"
_HYPHEN = "[-‐‑]"
_BLANK = r"\s\x00-\x1f\x7f\u200b\u200e\u200f\u2060\ufeff"
# `\w` lacks combining marks, the soft hyphen and the zero-width joiners.
_MARK = r"\u00ad\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0e4e\u200c\u200d"
_LETTERS = rf"\w[\w{_MARK}]*+"
_END = rf"(?![\w{_MARK}])"

# These keep their hyphen. Any other hyphen between words is a token.
_PREFIX = _either("""
    agro ante anti arch be bi bio co counter cross cyber de eco ex extra inter intra macro mega
    micro mid mini multi neo non over pan para peri post pre pro proto pseudo quasi re semi sub
    super tri ultra un uni vice
""")
_SUFFIX = _either("esque ette fest fold gate itis less most rama wise")
_CLITIC = _either("'s 're 've 'll 'd 'm")
_WHOLE = _either("""
    mm+-hm+ u[hm]-h?u[hm] uh-oh ha-ha o-kay w/o b/c n/a 'em 'til 'cause 'bout 'n' 'tis 'twas
    (?:go|do|com|look|talk|gett|say|lov|noth|someth)in'
""")
_UNIT = _either(r"[ap]m [ap]\.m km cm mm kg mg ml lbs? oz ft mph")

EMOTICON = r"(?:[:;=]['’]?-?(?:\)+|\(+|[DPp|/\\\]])|<3+|\^[._]?\^|-_-)(?![\w/\\])"
EMOJI = r"[\u2600-\u27bf\U0001f300-\U0001faff]"

_TOKEN = re.compile(
    rf"""
      [A-Za-z]++(?=,?(?:\s|$))                          # a plain word, the usual case
    | -[LR][RCS]B-
    | {EMAIL} | {URL}
    | (?<![\w@\#])(?:@|\#(?!\d)){_LETTERS}              # handles and hashtags
    | (?<![\w)]){EMOTICON} | [:;]-\)+
    | {_WHOLE}{_END}
    | (?<=[nN]\ ){_APOSTROPHE}[tT]{_END}(?!-)           # couldn 't
    | {_CLITIC}{_END}(?!{_APOSTROPHE}(?!\w))
    | {_APOSTROPHE}\d\ds?{_END}(?!{_APOSTROPHE})        # '90s
    | [A-Z]{{1,2}}\$ | [A-Z](?:\+\+|\#){_END}           # US$, C++
    | (?:\+?\d+(?:-\d+){{2,}}|\d{{3}}-\d{{4}}|\d{{5}}-\d{{4}}){_END}   # dates, phones, postcodes
    | [A-Z]+(?:{_HYPHEN}\d+)+s?{_END}                   # AK-47
    | \d+(?:[.,:]\d+)*+(?={_UNIT}{_END})
    | (?:(?<![^\s(\[=])[-+−]?\.?(?=\d))?                # a number's sign or leading point
      (?:(?<!{_HYPHEN})[A-Za-z]{_HYPHEN}(?=\w))?        # e-mail, T-shirt
      (?:{_PREFIX}{_HYPHEN}(?=\w))*
      {_LETTERS}
      (?:
          (?: {_APOSTROPHE}
            | (?<=\d)[,:/](?=\d)
            | (?<=[A-Z])&(?=[A-Z])
            | (?<![a-z]{{2}})\. | \.(?![A-Z][a-z]|I\b)  # Ph.D and notes.txt, but not end.Next
            | {_HYPHEN}(?={_SUFFIX}{_END})
          ){_LETTERS}
      )*
      (?:(?<=\d)\+{_END})?                              # 50+
    | \.{{2,}} | [?!]+ | `` | ''
    | (?P<sign>[-–—=*_~+<>|$\#])(?P=sign)*
    | [\U0001f1e6-\U0001f1ff]{{2}}                      # a flag
    | [^{_BLANK}](?:[\ufe0f\u20e3\U0001f3fb-\U0001f3ff]|\u200d{EMOJI})*
    """,
    re.VERBOSE,
)
# The place in a word at which its last token starts.
_CONTRACTION = re.compile(
    rf"""
      (?<=\w)(?={_either("n't")}$) | (?<=\w)(?<!\d0)(?={_CLITIC}$)
    | (?i: (?<=^can)(?=not$) | (?<=^gon|^wan)(?=na$) | (?<=^got|^out)(?=ta$)
         | (?<=^gim|^lem)(?=me$) | (?<=^{_APOSTROPHE}t)(?=is$|was$)
         | (?:(?<=^do|^ca|^is)|(?<=^did|^was|^are)|(?<=^does)|(?<=^[cw]ould))(?=nt$)
         | (?<=^that)(?=s$) | (?<=^you)(?=re$))
    | (?<=^[Ii])(?=m$|ve$)
    """,
    re.VERBOSE,
)
_COLOURS = re.compile(r"(?:\x1b\[[\d;:?]*[A-Za-z]|\x1b\(B)+")


def scan(text: str, offset: int = 0) -> Iterator[Token]:
    """The tokens of a line that starts at `offset`. A stop after a word is always split off.

    Whether it belongs to an abbreviation depends on the next token, which a `Splitter` decides.
    """
    return _scan_coloured(text, offset) if "\x1b" in text else _scan(text, offset)


def _scan(text: str, offset: int) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if end - start > 2 * MAX_TOKEN_LENGTH:  # Enough is kept to show that it is too long.
            yield Token(text[start : start + 2 * MAX_TOKEN_LENGTH], offset + start, offset + end)
            continue
        start += offset
        for word in _split_contractions(match[0]):
            yield Token(unescape_brackets(word), start, start + len(word))
            start += len(word)


def _scan_coloured(text: str, offset: int) -> Iterator[Token]:
    """Leaves out a terminal's colour codes, which may fall inside a word, as grep's do.

    A token's offsets take in the codes that follow it, so tokens that touch on a screen still do.
    """
    places, removed = [], [0]
    for codes in _COLOURS.finditer(text):
        places.append(codes.start() - removed[-1])
        removed.append(removed[-1] + len(codes[0]))
    for word, *span in _scan(_COLOURS.sub("", text), 0):
        start, end = (offset + at + removed[bisect.bisect(places, at)] for at in span)
        yield Token(word, start, end)


@functools.lru_cache(maxsize=1 << 14)
def _split_contractions(word: str) -> tuple[str, ...]:
    """`shouldn't've` is `should`, `n't` and `'ve`. No word has more than two such endings."""
    endings: list[str] = []
    while len(endings) < 2 and (cut := _CONTRACTION.search(word)):
        word, endings = word[: cut.start()], [word[cut.start() :], *endings]
    return word, *endings
