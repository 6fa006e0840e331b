"""ARFF's tokens, as Weka cuts them: commas and white space separate, and only braces, quotes and `%` are special."""

import re
from collections.abc import Iterable
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ssac.core.types import Bools

_QUOTED = r"""'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?"""  # An open quote runs to the end of the line.
TOKEN = re.compile(rf"""[^\x00- ,'"%{{}}]++|{_QUOTED}|[{{}}]""")
_CLOSED = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_TOKEN_OR_BLANK = re.compile(rf"{TOKEN.pattern}|(?<![^,])(?=\s*+(?:,|$))")
_BEFORE_COMMENT = re.compile(rf"""(?:[^'"%]++|{_QUOTED})*+""")
_SEPARATORS_AS_SPACES = bytes.maketrans(bytes(range(32)) + b",", b" " * 33)
_WHOLE_WORDS = r"""^(?:(?:[^ '"{}]+|'[^ '\\]*'|"[^ "\\]*")(?: +|$))*$"""  # Between spaces, each word is one token.
_IN_QUOTES = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)|['\"]$")
_ESCAPES = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_SPELLINGS = {code: f"\\{code:03o}" for code in range(32)} | str.maketrans(
    {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\\": r"\\", "'": r"\'", '"': r"\"", "%": r"\%"}
)


def without_comment(line: str) -> str:
    """The line up to its comment, or else up to its line end."""
    line = line.rstrip("\r\n")
    return (next(_BEFORE_COMMENT.finditer(line))[0] if "%" in line else line).rstrip(" \t")


def tokens_of(line: str) -> list[str]:
    """The tokens of a line that has no comment, with their quotes."""
    if not line.isascii() or "'" in line or '"' in line:
        tokens = TOKEN.findall(line)
        if tokens and tokens[-1][0] in "'\"" and not _CLOSED.fullmatch(tokens[-1]):
            tokens[-1] += tokens[-1][0]  # So that more cells may be written after it.
        return tokens
    return line.replace(",", " ").replace("{", " { ").replace("}", " } ").split()


def split_at_separators(lines: list[str], width: int) -> tuple[pa.ListArray, Bools]:
    """The words of many lines at once, and the lines of which they are `width` tokens, none of them a brace."""
    _, offsets, text = pa.array(lines, pa.string()).buffers()
    text = text.to_pybytes().translate(_SEPARATORS_AS_SPACES)
    spaced = pc.ascii_trim_whitespace(pa.StringArray.from_buffers(len(lines), offsets, pa.py_buffer(text)))
    words = pc.ascii_split_whitespace(spaced)
    is_whole = words.value_lengths().to_numpy() == width
    if any(mark in text for mark in b"'\"{}"):
        is_whole &= np.asarray(pc.match_substring_regex(spaced, _WHOLE_WORDS))
    return words, is_whole & np.asarray(pc.not_equal(spaced, ""))


def tokens_and_blanks_of(line: str) -> list[str]:
    """As `tokens_of`, with `?` where two commas have nothing between them. Weka refuses that, but scripts write it."""
    return [token or "?" for token in _TOKEN_OR_BLANK.findall(line)]


def unquote(token: str) -> str:
    if not token.startswith(("'", '"')):
        return token

    def unescape(match: re.Match[str]) -> str:
        if not (code := match[1]):
            return "" if match[0] == token[0] else match[0]
        return chr(int(code, 8)) if code[0] in "01234567" else _ESCAPES.get(code, code)

    return _IN_QUOTES.sub(unescape, token[1:])


def quote(word: str) -> str:
    if word not in ("", "?") and not re.search(r"""[\x00-\x20\s,'"%{}\\]""", word):
        return word
    return f"'{word.translate(_SPELLINGS)}'"


def level_tokens(declaration: str) -> list[str]:
    """The tokens in a nominal attribute's braces."""
    return list(takewhile("}".__ne__, tokens_of(declaration)[1:]))


def nominal(tokens: Iterable[str]) -> str:
    return "{" + ",".join(tokens) + "}"
