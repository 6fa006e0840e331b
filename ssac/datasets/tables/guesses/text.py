"""Whether a column's words are free text, in any script, or else names, codes or levels."""

import re
from collections import Counter
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

Reading = Literal["text", "phrases"]
"""Phrases are text too, but so short that they could be levels."""

# Scripts that put no spaces between words, and about how many of their characters make one.
_UNSPACED = {r"\p{Han}": 2, r"\p{Hiragana}\p{Katakana}ー": 3, r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}": 5}
_FIRST_CHARACTERS = 200
_FEW_ANSWERS = 20
_MANY_VALUES = 50

_TEXT_NAME = re.compile(r"(?i)title|abstract|keywords|text")
_PHRASE_NAME = re.compile(
    r"(?i)(?:^|[\W_])(?:title|text|quer(?:y|ie)|search|product|item|headline|description|comment|review|message)s?"
    r"(?:[\W_]?(?:name|term))?$"
)
_PERSON_NAME = re.compile(
    r"(?i)^(?:(?:full|first|last|given|family|sur|vor|nach)[\W_]?)?name$|^(?:nom|nombre|nome)$"
    r"|^(?:author|customer|client|patient|person|passenger|student|employee|user|contact|owner|sender)(?:[\W_]?name)?$"
    r"|^(?:姓名|氏名|名前|이름|성명|ชื่อ|имя|фио)"
)
_PARTICLES = r"(?:van|von|de[rnl]?|d[aiou]s?|l[ae]|bin|al|el|y)"
_CAPITALISED = rf"^(?:(?:{_PARTICLES}[ -])*[(\"]*\p{{Lu}}[\pL\pM.'\x{{2019}}-]*[)\",]*(?:\s+|$))+$"
_CASELESS = r"^[\p{Lo}\pM\sー・]+$"
_FAMILY_AND_GIVEN = r"^\p{Han}{1,3}[ \x{3000}][\p{Han}\p{Hiragana}]{1,3}$|^\p{Thai}{2,12} \p{Thai}{2,16}$"
_EMAIL = r"\S@[\w-]+\.\w"


def read_words(sample: pa.Array, name: str, n_values: int, n_filled: int) -> Reading | None:
    """`sample` holds different cells of a column that has `n_values` different ones in `n_filled` rows."""
    sample = pc.utf8_slice_codeunits(sample, 0, _FIRST_CHARACTERS)
    n_words = count_words(sample)
    if n_words <= 1:
        return None
    if _TEXT_NAME.fullmatch(name):
        return "text"
    if n_values <= min(_FEW_ANSWERS, n_filled / 4):
        return None
    if n_words >= 8 and n_values > 10:
        return "text"
    if n_values <= min(_MANY_VALUES, n_filled / 2) or n_words < 1.6 or _share(sample, _EMAIL) > 0.8:
        return None
    if _are_names(sample, name, n_words):
        return None
    # Ids and tickets, such as "PC 17599", are as much digits as words.
    plain_words = count_words(pc.replace_substring_regex(sample, r"[!-~]*\d[!-~]*", "")) / n_words
    if n_words >= 3:
        return "text" if plain_words > 0.4 else None
    seldom_repeat = n_values >= max(8, 0.9 * n_filled) or n_values > max(_MANY_VALUES, n_filled / 2)
    is_varied = seldom_repeat or (n_values > _FEW_ANSWERS and _shared_words(sample) > 0.8)
    return "phrases" if plain_words > 0.7 and is_varied else None


def count_words(cells: pa.Array) -> float:
    """The mean number of words in a cell."""
    if pc.string_is_ascii(cells).false_count == 0:
        return _mean_count(cells, r"\S+")
    n_spaced = _mean_count(cells, rf"[^\s\pZ\x{{3001}}-\x{{303f}}\x{{ff01}}-\x{{ff0f}}{''.join(_UNSPACED)}]+")
    return n_spaced + sum(_mean_count(cells, f"[{script}]") / length for script, length in _UNSPACED.items())


def _are_names(sample: pa.Array, name: str, n_words: float) -> bool:
    """Of people or places. Three capitalised words are as likely a product's title, so the column's name decides."""
    if _PHRASE_NAME.search(name):
        return False
    if _PERSON_NAME.search(name):
        return _share(sample, f"{_CAPITALISED}|{_CASELESS}") > 0.8 or n_words < 3
    return _share(sample, _FAMILY_AND_GIVEN) > 0.8 or (n_words < 3 and _share(sample, _CAPITALISED) > 0.8)


def _shared_words(sample: pa.Array) -> float:
    """The share of words that are in several cells. With no spaces to go by, each character counts as one."""
    cells = [cell.casefold() for cell in sample.to_pylist()]
    has_spaces = sum(" " in cell for cell in cells) > len(cells) / 4
    counts = Counter(word for cell in cells for word in set(cell.split() if has_spaces else cell))
    return sum(count for count in counts.values() if count > 1) / counts.total()


def _mean_count(cells: pa.Array, pattern: str) -> float:
    return pc.mean(pc.count_substring_regex(cells, pattern)).as_py()


def _share(cells: pa.Array, pattern: str) -> float:
    return pc.match_substring_regex(cells, pattern).true_count / len(cells)
