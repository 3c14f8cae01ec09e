"""Any text as a field of a line, as XML, as JSON or as something to look at."""

import json
import re
from collections.abc import Callable

_SURROGATES = "\ud800-\udfff"  # Halves of a character, which no encoding can write.
_SURROGATE = re.compile(f"[{_SURROGATES}]")
_SEPARATOR = re.compile("[ \t-\r\x1c-\x1f\x85\u2028\u2029]")
_SPACE = re.compile(r"[\s\ufeff]")
_INVISIBLE = re.compile(f"[\x00-\x1f\x7f-\x9f\u2028\u2029{_SURROGATES}\ufffe\uffff]")
_NOT_XML = re.compile(f"[\x00-\x08\x0b\x0c\x0e-\x1f{_SURROGATES}\ufffe\uffff]")
_NOT_IN_A_LINE = re.compile(f"[\x85\u2028\u2029{_SURROGATES}]")
_ENTITIES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
    | {character: f"&#{ord(character)};" for character in "\t\n\r\x85\u2028\u2029"}
)
_encode_json = json.JSONEncoder(ensure_ascii=False).encode
_CONTROL_PICTURES = 0x2400
BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}"}
"""The brackets that every treebank spells out. Some tools spell out square and angle ones too."""
_ALL_BRACKETS = BRACKETS | {"-LSB-": "[", "-RSB-": "]", "-LAB-": "<", "-RAB-": ">"}


def _picture(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(_CONTROL_PICTURES + code) if code < ord(" ") else "\ufffd"


def unescaper(names: str) -> Callable[[str], str]:
    """A function that turns the names of brackets in a word back, if they match this pattern."""
    sub = re.compile(names).sub
    return lambda word: sub(lambda name: _ALL_BRACKETS[name[0]], word) if "B-" in word else word


def encodable(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def field(text: str) -> str:
    """For formats without quoting: an underscore stands for whatever would end a field or line."""
    if text.isprintable():
        return text.replace(" ", "_") or "_"
    return encodable(_SEPARATOR.sub("_", text))


def token_field(text: str) -> str:
    """For lines of tokens, which are split at every kind of space, a no-break space included."""
    return field(text) if text.isprintable() else _SPACE.sub("_", field(text))


def visible(text: str) -> str:
    """With a picture in place of each control character, which a terminal would obey."""
    return _INVISIBLE.sub(_picture, text)


def xml_text(text: str) -> str:
    """For an attribute or an element. XML has no way to write most control characters."""
    return _NOT_XML.sub(_picture, text).translate(_ENTITIES)


def json_text(value: object) -> str:
    """JSON that is one line for any reader, and otherwise leaves non-ASCII text readable."""
    text = _encode_json(value)
    return _NOT_IN_A_LINE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
