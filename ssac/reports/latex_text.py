"""Any text as LaTeX that prints it, and the room that it takes."""

import re
import unicodedata

_GREEK = "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi - pi rho varsigma sigma tau"
_GREEK += " upsilon varphi chi psi omega"
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
_MATH = (
    {chr(code): name for code, name in enumerate(_GREEK.split(), 0x3B1) if name != "-"}
    | dict(zip("\u0393\u0394\u0398\u039b\u039e\u03a0\u03a3\u03a5\u03a6\u03a8\u03a9", _CAPITALS.split(), strict=True))
    | {"±": "pm", "≤": "leq", "≥": "geq", "≈": "approx", "≠": "neq", "∞": "infty", "→": "rightarrow", "\xd7": "times"}
)
_COMMANDS = (
    {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # The default font has a closing quote in its place, and babel may make it a command.
        '"': r"\texttt{\char34}",
        # After a line break or a rule, LaTeX would take these as its arguments.
        "[": "{[}",
        "*": "{*}",
        "\u2212": "$-$",
        "…": r"\dots{}",
    }
    | {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"$\\{name}$" for character, name in _MATH.items()}
)
# LaTeX knows these, but its default font lacks them.
_T1_ONLY = set("ÐðÞþĐđŊŋĄąĘęĮįŲųǪǫ\u02db«»\u2039\u203a\u201a„")
# Characters that are narrower or wider than most of their case.
_WIDTHS = (
    {
        character: digits
        for characters, digits in {
            ".,:;!|'`[]il": 0.56,
            " -fj": 0.67,
            "()rstI_": 0.79,
            "cez": 0.89,
            "ago*/\\{}$J": 1.03,
            "SLZFEPB": 1.42,
            "wm%#": 1.67,
            "MW…ÆŒ": 2.06,
            "æœ": 1.58,
        }.items()
        for character in characters
    }
    | dict.fromkeys("0123456789", 1)
    | {"\u2212": 1.67}
)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=[!?`])(?=`)|(?<=')(?=')|(?<=,)(?=,)")


def plain(text: str) -> str:
    """One line of composed, printable characters."""
    return " ".join("".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text)).split())


def escape(text: str) -> str:
    return _LIGATURE.sub("{}", "".join(map(_character, plain(text))))


def width(text: str) -> float:
    """In digits of Computer Modern, and rather too much than too little."""
    return sum(map(_width, text))


def words(text: str) -> list[str]:
    """The text, cut wherever a line may end: CamelCase parts too."""
    return re.split(r"(?<=[ _/,-])(?! )|(?<=[a-z]{3})(?=[A-Z][a-z])", plain(text))


def wrap(text: str, room: float) -> list[str]:
    """Lines no wider than `room`, broken between words where that can be done."""
    lines = [""]
    for word in words(text):
        for piece in _pieces(word, room):
            if lines[-1] and width((lines[-1] + piece).rstrip()) > room:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines if line.strip()] or [""]


def key(text: str) -> str:
    """A part of a \\label."""
    spelt = "".join(f"u{ord(c):x}" if c.isalnum() and not c.isascii() else c for c in text)
    return re.sub(r"[^A-Za-z0-9._-]+", "-", spelt).strip("-")


def _pieces(word: str, room: float) -> list[str]:
    """A key parts from its value only if the two fill more than a line, and a word is cut last of all."""
    parts = [word] if width(word.rstrip()) <= room else re.split("(?<==)", word)
    return [piece for part in parts for piece in ([part] if width(part.rstrip()) <= room else list(part))]


def _character(character: str) -> str:
    if character in _COMMANDS or character.isascii():
        return _COMMANDS.get(character, character)
    if character in _T1_ONLY:
        return rf"{{\ifdefined\Umathchar\else\fontencoding{{T1}}\selectfont\fi {character}}}"
    # pdfLaTeX stops at a character that the document has not set up, so it gets the code point instead.
    code = f"{{[}}U+{ord(character):04X}]"
    return (
        rf"\ifdefined\Umathchar {character}\else"
        rf"\ifcsname u8:\detokenize{{{character}}}\endcsname {character}\else{code}\fi\fi{{}}"
        if not _is_basic_latin(character)
        else character
    )


def _is_basic_latin(character: str) -> bool:
    """Letters that every LaTeX prints."""
    return "À" <= character <= "ž" and character not in "ĦħĸĿŀŉŦŧ"


def _width(character: str) -> float:
    if character in _WIDTHS:
        return _WIDTHS[character]
    if character.isascii() or character in _MATH or _is_basic_latin(character) or character in _T1_ONLY:
        return 1.12 if character.islower() and character not in _MATH else 1.58
    return 9  # Its code point, at worst.
