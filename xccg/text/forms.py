"""The forms under which models look words up, the same for treebank text and typed text."""

import functools
import re
import unicodedata
from collections.abc import Sequence

from xccg.formats.escaping import unescaper

URL_PLACEHOLDER, EMAIL_PLACEHOLDER = "<url>", "<email>"
CAPITALISATIONS = 5
"""The number of classes of capitalisation: no letters, lower, title, upper and mixed case.

`Tokens.words.capitalisation` counts them from 1, since 0 is padding.

Examples:
    >>> table = np.zeros((1 + CAPITALISATIONS, 4))
    >>> table[tokens.words.capitalisation].shape
    (3, 4)
"""
UNCASED, LOWER, TITLE, UPPER, MIXED = range(CAPITALISATIONS)

# Repeats are bounded, so that looking for an address at each place in a text takes linear time.
EMAIL = r"(?:mailto:)?\w[\w.+%'-]{0,63}@\w[\w-]{0,62}(?:\.\w[\w-]{0,62})+"
_ADDRESS_REST = r"""(?:[^\s<>"“”()\[\]]|\([^\s<>"()]{0,200}\))*(?<![.,;:!?'’…*])"""
URL = (
    rf"(?:(?i:https?|ftp|file)://|(?i:www)\d?\.)(?=[\w/]){_ADDRESS_REST}"
    r"|(?:[A-Za-z\d][A-Za-z\d-]{0,62}\.){1,6}(?:com|org|net|edu|gov|mil|info|io|ly|uk|COM|ORG)\b"
    rf"(?:\.[a-z]{{2}}\b)?(?:/{_ADDRESS_REST})?"
)
_EMAIL = re.compile(rf"<?(?:{EMAIL})>?")
_URL = re.compile(rf"<?(?:{URL})>?|[A-Za-z]+://\S+")

unescape_brackets = unescaper("-[LR][RCS]B-")
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("“”„‟«»″＂", '"')
    | dict.fromkeys("‘’‚‛‹›′ʼ`´", "'")
    | dict.fromkeys("‐‑‒–−", "-")
    | dict.fromkeys("—―", "--")
    | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff")
    | {"…": "..."}
)
_RESPELLINGS = {r"-{3,}": "--", r"\.{4,}|^\.\.$": "...", r"\d": "0", r"0{6,}": "00000"}
_PECULIAR = re.compile(
    r"""
      \w@\w | @\w{2} | \#[^\W\d]\w       # addresses, handles and hashtags
    | :// | \w_+\w | \w=\w | \w\\\w      # pieces of URLs, identifiers and paths
    | [^\W\d]{2}\.[^\W\d]{3}             # host and file names
    | \d{5} | \d{3}[-.)/]\d{3} | \d[-./]\d+[-./]\d+[-./]\d   # serial, phone and network numbers
    | [^\W\d]\d+[^\W\d]+\d | [^\W\d]-?\d{3}                  # codes
    | .{31}
    """,
    re.VERBOSE,
)


def respell_negations(words: Sequence[str]) -> Sequence[str]:
    """What to look up for `couldn't` and `couldn 't`, in tokens that were split some other way.

    The first has the category of `could`, and the second those of `could n't`.
    """
    text = "".join(words)
    if "'t" not in text and "’t" not in text:
        return words
    respelt = [word[:-3] if word[1:].endswith(("n't", "n’t")) else word for word in words]
    for i, word in enumerate(words[1:]):
        if word in ("'t", "’t") and words[i][1:].endswith("n"):
            respelt[i : i + 2] = words[i][:-1], "n't"
    return respelt


def plain(word: str) -> str:
    """The word as plain running text has it, without a treebank's escapes or typography."""
    form = unicodedata.normalize("NFC", unescape_brackets(word).translate(_TYPOGRAPHY)) or word
    if form.isalpha():
        return form
    # MASC writes a slash as $$, and the Penn Treebank escapes slashes and stars.
    return re.sub(r"^''$", '"', re.sub(r"\\([/*])", r"\1", form.replace("$$", "/")))


@functools.lru_cache(maxsize=1 << 17)
def normalise(word: str) -> str:
    """One spelling for each kind of quote, dash, ellipsis, bracket, digit, URL and email address.

    Case is kept. Every digit becomes 0, so a number keeps its shape: 1999 is `0000`.
    """
    if (form := plain(word)).isalpha():
        return form
    if _EMAIL.fullmatch(form):
        return EMAIL_PLACEHOLDER
    if _URL.fullmatch(form):
        return URL_PLACEHOLDER
    for pattern, spelling in _RESPELLINGS.items():
        form = re.sub(pattern, spelling, form)
    return form


def suffix(word: str) -> str:
    """The last two characters of the normal form, in lower case."""
    return normalise(word).lower()[-2:]


def capitalisation(word: str) -> int:
    """Which of the `CAPITALISATIONS` classes the normal form is in. A lone capital is `TITLE`."""
    capitals = [letter.isupper() for letter in normalise(word) if letter.lower() != letter.upper()]
    if not any(capitals):
        return LOWER if capitals else UNCASED
    if not any(capitals[1:]):
        return TITLE
    return UPPER if all(capitals) else MIXED


def is_peculiar(word: str) -> bool:
    """Whether it may identify a person or a document, so that no published vocabulary keeps it."""
    return bool(_PECULIAR.search(word) or _URL.fullmatch(word))
