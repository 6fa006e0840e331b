"""The plain text of a BibTeX value.

Only the commands go to pylatexenc. Databases write a bare `%`, `&` or `$`, and LaTeX's rules would lose text there.
"""

import re
import unicodedata
from functools import lru_cache

from pylatexenc.latex2text import LatexNodes2Text

_LETTER = r"(?:\\[ij]\b ?|[A-Za-z])"
_COMMAND = re.compile(
    rf"""(?P<accent>\\["'`^~=.](?:\{{{_LETTER}?\}}|{_LETTER})|\\[bcdkruvH](?:\{{{_LETTER}\}}| {_LETTER}))"""
    r"|\\(?P<sign>[^A-Za-z])|\\(?P<name>[A-Za-z]+)(?P<end>\{\}|(?=\{)| )?|[{}]"
)
_MATHS = re.compile(r"(?<!\\)\$(?![\d ]+[^\\^_$]{8})((?=[^$]{0,60}?[\\^_<>])[^$]{1,200}|[^$\s]{1,3})(?<![\\ ])\$")
_SPACES = {"\\": " ", ",": " ", ";": " ", "-": "", "/": "", "!": ""}
_FONTS = ("em", "it", "bf", "rm", "sc", "sl", "tt", "sf", "itshape", "bfseries", "scshape", "upshape", "relax")
_CONVERTER = LatexNodes2Text()


def plain_text(value: str) -> str:
    """`value` has single spaces."""
    if "$" in value:
        value = _MATHS.sub(lambda maths: re.sub(r"(\\[A-Za-z]+)$", r"\1{}", maths[1]), value)
    if "\\" in value or "{" in value:
        value = re.sub(r"\\frac\{([^{}]*)\}(?=\{)", r"\1/", value)
        value = unicodedata.normalize("NFC", " ".join(_COMMAND.sub(_converted, value).split()))
    if "~" in value:
        value = re.sub(r"(?<=[\w.])~(?=\w)", " ", value)
    return value.replace("---", "\u2014").replace("--", "\u2013")


def _converted(command: re.Match[str]) -> str:
    if command["accent"]:
        return _symbol(re.sub(r"\\([ij])\b ?", r"\1", command[0])) or command[0][1]
    if command["sign"]:
        return _SPACES.get(command["sign"], command["sign"])
    if not command["name"] or command["name"] in _FONTS:
        return ""
    has_argument = command["end"] == ""
    symbol = _symbol(f"\\{command['name']}{{}}{{}}{{}}")
    if has_argument and len(symbol) != 1:  # Such as \textit or \url, whose argument is the text.
        return ""
    if symbol and command["end"] == " " and not (symbol.isalpha() and symbol < "\u0370"):
        return symbol + " "  # Only a Latin letter, as in `Stra\ss e`, is likely to stand within a word.
    return symbol or command[0]


@lru_cache(4096)
def _symbol(command: str) -> str:
    try:
        return str(_CONVERTER.latex_to_text(command)).strip()
    except (LookupError, TypeError, AttributeError):  # A command such as \href, which lacks its arguments here.
        return ""
