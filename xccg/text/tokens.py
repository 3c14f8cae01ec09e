"""Cutting raw English into the tokens of the revised Penn guidelines, as MASC has them."""

import bisect
import functools
import html.entities
import re
import unicodedata
from collections.abc import Callable, Iterator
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


_APOSTROPHE = r"(?:['’ʼ´＇]|&(?:apos|rsquo|\#0?39|\#x27|\#8217);)"
_HYPHEN = "[-‐‑]"
_BLANK = r"\s\x00-\x1f\x7f\u200b\u200e\u200f\u2060\ufeff"
# `\w` lacks combining marks, the soft hyphen and the zero-width joiners.
_MARK = r"\u00ad\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0e4e\u200c\u200d"
_MARK += r"\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20e2\u3099\u309a\ufe20-\ufe2f"
_RAISED = "⁰¹²³⁴-⁹"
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
_NAMES = "|".join(name for name in html.entities.html5 if name.endswith(";"))
_ENTITY = rf"&(?:\#\d{{1,7}};|\#[xX][\da-fA-F]{{1,6}};|{_NAMES})"
_ACCENTED = r"&(?:[A-Za-z](?:acute|grave|uml|circ|tilde|cedil|ring|slash)|szlig);"
_NAME = r"[\w.~+-]{0,99}[\w*]"
_PATH = rf"""
      (?:\.\.?|~|\$[A-Z_]{{3,30}}|\$\{{\w{{1,30}}\}})(?:[/\\](?:\.\.|{_NAME})){{1,30}}[/\\]?
    | [A-Z]:(?:[/\\]{_NAME}){{1,30}}[/\\]?
    | (?:/{_NAME}){{2,30}}/? | /(?:bin|dev|etc|home|opt|tmp|usr|var){_END}
    | \.[a-z]{{3,20}}+(?:[./]{_NAME}){{0,30}}
    | (?=[\w.-]{{1,60}}+/)(?:[\w.-]{{1,60}}+/){{1,30}}
      (?:[\w-]{{2,60}}+\.|\w\.[a-z])[a-z][a-z\d]{{0,4}}{_END}
"""
_FLAG = rf"""
      --[a-z][a-z\d]*+(?:[-_.][a-z\d]+)*+(?:=(?:[\w./~:,+]|-(?!-)){{0,200}}\w)?(?!{_APOSTROPHE})
    | (?<=.)-(?:[A-Za-z]\d?|[b-df-hj-np-tv-z]{{2,5}}|l[a-z]{{1,2}}|[xc]v?zf)(?![\w'’-])
"""

DEGREE = (
    r"[BMD]\.(?:Sc|Eng|Phil|Ed|Tech|Mus|Litt|Div|Arch|Comm?|Des|Res|Th|Min|Pharm|Econ|Jur|Ch)"
    r"|(?:Ph|Ed|LL|Sc|Th|Psy|Pharm|Litt|Eng|Mus)\.[BMD]"
)
_ROUND_NOTE = r"\(\d{1,3}(?:[,–-]\d{1,3}){0,9}\)"
NOTE_MARK = rf"[{_RAISED}]+|[†‡]+|{_ROUND_NOTE}"
EMOTICON = r"(?:[:;=]['’]?-?(?:\)+|\(+|[DPp|/\\\]])|<3++(?![.,]\d)|\^[._]?\^|-_-)(?![\w/\\])"
EMOJI = r"[\u2600-\u27bf\U0001f300-\U0001faff]"

_TOKEN = re.compile(
    rf"""(?=\S)(?:                                      # a space fails at once
      [A-Za-z]++(?=[,.;?]?(?:\s|$)) | [,.](?=\s|$)      # the usual cases
    | -[LR][RCS]B-
    | {EMAIL} | {URL}
    | [\d\#*]\ufe0f?\u20e3 | \w\ufe0f                   # emoji made of a digit, sign or letter
    | (?<![^\s(\[`"“'‘])(?<![^\s(\[=]["'])(?:{_PATH}|{_FLAG})
    | (?:{DEGREE})(?:\.?s)?{_END}(?:{_CLITIC}{_END})?
    | (?<=[a-z]{{3}}\.)\d{{1,3}}(?:[,–-]\d{{1,3}}){{0,9}}(?=\s|$)   # a footnote's number
    | (?<=[.?!"”)])[{_RAISED}]+ | (?<=[a-z]{{3}}\.){_ROUND_NOTE}(?=\s|$)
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
      (?:{_ACCENTED})?{_LETTERS}
      (?:
          (?: {_APOSTROPHE}
            | (?<=\d)[,:/，．：／](?=\d)
            | (?<=[A-Z])&(?:amp;)?(?=[A-Z])
            | (?<=\b[A-Z])\.(?=[A-Z][a-z]{{1,2}}\b)     # W.Va
            | \.(?!                                     # notes.txt, but not end.Next or end.4
                  [A-ZÀ-Þ][a-zß-ÿ] | [{_RAISED}] | _+(?!\w) | \d\ufe0f?\u20e3
                | (?:(?<=[a-z]{{2}}\.)|(?<=\d\d\.))(?:I\b|A\ [a-z])
                | (?<=[a-z]{{3}}\.)\d{{1,3}}(?:[,–-]\d{{1,3}}){{0,9}}(?:\ +[A-Z]|\s*$)
              )
            | {_HYPHEN}(?={_SUFFIX}{_END})
          ){_LETTERS}
        | {_ACCENTED}\w*+
      )*
      (?:(?<=\d)\+{_END})?                              # 50+
    | {_ENTITY}
    | \.{{2,}} | [?!？！]+ | `` | ''
    | (?P<sign>[-–—=*_~+<>|$\#])(?P=sign)*(?!\ufe0f?\u20e3)
    | [\U0001f1e6-\U0001f1ff]{{2}}                      # a flag
    | [^{_BLANK}]
      (?:[\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f]
        | \u200d(?:{EMOJI}|[\u2190-\u21ff\u2b00-\u2bff])
      )*
    )""",
    re.VERBOSE,
)
# The place in a word at which its last token starts.
_CONTRACTION = re.compile(
    rf"""
      (?<=\w)(?={_either("n't")}$) | (?<=[\w;{_MARK}])(?<!\d0)(?={_CLITIC}$)
    | (?i: (?<=^can)(?=not$) | (?<=^gon|^wan)(?=na$) | (?<=^got|^out)(?=ta$)
         | (?<=^gim|^lem)(?=me$) | (?<=^['’ʼ´]t)(?=is$|was$))
    | (?<=^[Ii])(?=m$|ve$)
    """,
    re.VERBOSE,
)
# Contractions typed without their apostrophe, by their endings. None is a common word as well.
_BARE_HOSTS = {
    "nt": "ai are ca could did do does had has have is might must need should was were wo would",
    "s": "he she that there here what where who how everyone everybody someone somebody nobody",
    "re": "you they what",
    "ve": "you we they who could would should might must couldnt wouldnt shouldnt",
    "ll": "you they it that there who",
    "d": "you they he it that there who",
}
_BARE = {host + end: len(host) for end, hosts in _BARE_HOSTS.items() for host in hosts.split()}
# A terminal's colour codes, which may fall inside a word, and spaces of no width inside one.
_UNSEEN = re.compile(
    r"(?:\x1b\[[\d;:?]*[A-Za-z]|\x1b\(B)+|(?<=\w)[\u200b\u200e\u200f\u2060]+(?=\w)"
)
_DECOMPOSED = re.compile(r"[^\u0300-\u036f][\u0300-\u036f]{1,30}")
_UNUSUAL = re.compile(r"[\x1b\u0300-\u036f\u200b\u200e\u200f\u2060]")


def scan(text: str, offset: int = 0) -> Iterator[Token]:
    """The tokens of a line that starts at `offset`. A stop after a word is always split off.

    Whether it belongs to an abbreviation depends on the next token, which a `Splitter` decides.
    """
    return _scan_as_seen(text, offset) if _UNUSUAL.search(text) else _scan(text, offset)


def _scan(text: str, offset: int) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        start, end = match.span()
        if end - start > 2 * MAX_TOKEN_LENGTH:  # Enough is kept to show that it is too long.
            yield Token(text[start : start + 2 * MAX_TOKEN_LENGTH], offset + start, offset + end)
            continue
        start += offset
        for word in _split_contractions(match[0]):
            yield Token(unescape_brackets(word) if "B-" in word else word, start, start + len(word))
            start += len(word)


def _scan_as_seen(text: str, offset: int) -> Iterator[Token]:
    """Cuts where it would with nothing unseen and with accents composed. Words keep their accents.

    A token's offsets take in the codes that follow it, so tokens that touch on a screen still do.
    """
    seen, in_text = _shortened(text, _UNSEEN, lambda _: "")
    composed, in_seen = _shortened(seen, _DECOMPOSED, _composed)
    for word, *span in _scan(composed, 0):
        start, end = map(in_seen, span)
        if end - start > span[1] - span[0]:
            word = seen[start : min(end, start + 2 * MAX_TOKEN_LENGTH)]
        yield Token(word, offset + in_text(start), offset + in_text(end))


def _composed(letter: str) -> str:
    is_blank = letter[0] == " " or not letter[0].isprintable()
    return letter if is_blank else unicodedata.normalize("NFC", letter)[0]


def _shortened(
    text: str, pattern: re.Pattern[str], shorten: Callable[[str], str]
) -> tuple[str, Callable[[int], int]]:
    """The text with each match shortened, and what takes a place in it back to the given text."""
    places, removed = [], [0]

    def replace(match: re.Match[str]) -> str:
        short = shorten(match[0])
        places.append(match.start() - removed[-1] + len(short))
        removed.append(removed[-1] + len(match[0]) - len(short))
        return short

    return pattern.sub(replace, text), lambda at: at + removed[bisect.bisect(places, at)]


@functools.lru_cache(maxsize=1 << 14)
def _split_contractions(word: str) -> tuple[str, ...]:
    """`shouldn't've` is `should`, `n't` and `'ve`. No word has more than two such endings."""
    if len(word) <= 3 and word.isupper() and word.isalpha():  # An acronym, such as HES.
        return (word,)
    endings: list[str] = []
    while len(endings) < 2:
        found = _CONTRACTION.search(word)
        if not (cut := found.start() if found else _BARE.get(word.lower())):
            break
        word, endings = word[:cut], [word[cut:], *endings]
    return word, *endings
