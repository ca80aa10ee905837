"""Spellings as YARA's regular expressions. YARA reads bytes: its `fullword` and `nocase` know only ASCII."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from termweave.service.text.tokenise import UNSPACED

# In UTF-8, the characters outside ASCII that end a word. Those that start with E2 are added below.
_BREAKS = "|".join(
    (
        r"\xc2[^\xaa\xad\xb5\xba]",  # Latin-1's spaces and signs
        r"\xd6\xbe|\xd8[\x8c\x9b\x9f]|\xdb\x94|\xe0\xa5[\xa4\xa5]",  # Hebrew, Arabic and Indic punctuation
        r"\xe0[\xb8-\xbb].|[\xe3-\xe9]..|\xef[\xb8\xbc\xbd].",  # Thai, Lao, Chinese and Japanese
        r"\xef\xbb\xbf|\xf0\x9f..",  # the byte order mark, and emoji
    )
)
_BREAK = rf"[^0-9A-Za-z\x80-\xff]|\xe2..|{_BREAKS}"
_BEFORE, _AFTER = f"(^|{_BREAK})", f"($|{_BREAK})"
# "won" is not a word of "won't", with either apostrophe.
_AFTER_N = rf"($|[^0-9A-Za-z'\x80-\xff]|('|\xe2\x80\x99)($|[^Tt])|\xe2[^\x80].|\xe2\x80[^\x99]|{_BREAKS})"
# At most one line break, as no phrase runs over a blank line. C2 A0 is the no-break space.
_SPACE = r"[\t\r ]*[\s\xc2][\t\r \xa0]*"
# No byte can be read in two ways here, which keeps a repeat of them cheap.
_GAP, _WORD = r"([^0-9A-Za-z\x80-\xff]|\xc2.|\xe2..)+", r"[0-9A-Za-z\x80-\xc1\xc3-\xe1\xe3-\xff]+"
_MOST_BRANCHES = 70
"""For the spellings of one expression. YARA allows 128, and the edges of words take some."""
_MOST_REPEATS = 32_767
"""YARA's limit."""


def whole_words(spellings: Sequence[str], tail: str | None = None) -> list[str]:
    """Write expressions that match the spellings as whole words in any case. A `tail` replaces the last edge."""
    texts = pl.Series(spellings, dtype=pl.String)
    letter = rf"[\p{{L}}\p{{M}}\p{{N}}--{UNSPACED}ー]"
    groups: dict[tuple[str, str], dict[str, None]] = {}
    for text, opens, closes in zip(
        texts, texts.str.contains(f"^{letter}"), texts.str.contains(f"{letter}$"), strict=True
    ):
        before = _BEFORE if opens else ""
        after = (_AFTER_N if text[-1] in "nN" else _AFTER) if closes else ""
        groups.setdefault((before, tail or after), {})[_any_case(text)] = None
    return [
        f"/{before}({'|'.join(batch)}){after}/is"
        for (before, after), patterns in groups.items()
        for batch in _batches(patterns)
    ]


def words_after(gap: int) -> str:
    """Write a tail that runs to the start of the last word that is at most `gap` words away."""
    return f"{_GAP}({_WORD}{_GAP}){{0,{min(gap, _MOST_REPEATS)}}}" if gap else _GAP


def bytes_after(size: int) -> str:
    """Write a tail of `size` bytes, for scripts in which YARA cannot count words."""
    return f".{{0,{min(max(size, 1), _MOST_REPEATS)}}}"


def escaped(text: str, plain: bytes = rb"[ !#-\[\]-~]") -> str:
    """Write all but the `plain` bytes as escapes."""
    return "".join(chr(byte) if re.match(plain, bytes([byte])) else f"\\x{byte:02x}" for byte in text.encode())


def _any_case(text: str) -> str:
    pattern = "".join(_character(character, any_case=True) for character in text)
    if _branches(pattern) <= _MOST_BRANCHES:
        return pattern
    return "".join(_character(character, any_case=False) for character in text)


def _character(character: str, *, any_case: bool) -> str:
    if character == " ":
        return _SPACE
    if character.isascii():
        return escaped(character.lower(), rb"[a-z0-9]")
    others = (character.lower(), character.upper(), character.upper().lower()) if any_case else ()
    cases = sorted({character, *(case for case in others if len(case) == 1 and not case.isascii())})
    return f"({'|'.join(map(escaped, cases))})" if cases[1:] else escaped(character)


def _branches(pattern: str) -> int:
    return 1 + pattern.count("|") + pattern.count("*")


def _batches(patterns: Iterable[str]) -> list[list[str]]:
    batches: list[list[str]] = []
    for pattern in patterns:
        if not batches or sum(map(_branches, [*batches[-1], pattern])) > _MOST_BRANCHES:
            batches.append([])
        batches[-1].append(pattern)
    return batches
