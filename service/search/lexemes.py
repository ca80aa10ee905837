"""Cut a query into its pieces, and name the syntax of other tools that is not supported."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from termweave.service.text.defanging import DEFANGED_AT, DEFANGED_DOT

OPERATORS = ("AND", "OR", "NOT")
NEAR = re.compile(r"(?:NEAR|W|w)/([0-9]{1,6})")

_CLOSING = {**dict.fromkeys('"“”„‟＂', '"“”＂'), "«": "»", "»": "«»", "‹": "›", "›": "‹", "「": "」", "『": "』"}
# These are apostrophes too, so they quote only from the start of one word to the end of one.
_SINGLE = re.compile(r"['‘’‚]((?:[^'‘’]|(?<=\w)['’](?=\w))+)['‘’](?![^\s)~^])")
_URL = r'\w[\w.-]*(?:://|\.\w+/)(?:[^\s()"“”„«»「」『』]|\([^\s()"]*\))*'
"""Brackets that open and close inside one belong to it."""
_WORD = re.compile(rf'{_URL}|(?:(?<=\w)(?:{DEFANGED_DOT}|{DEFANGED_AT})(?=\w)|[^\s()"“”„«»「」『』])+')
_AFTER_QUOTE = re.compile(r"(?:[~^][^\s()]*|\*)?")
_FIELD = re.compile(r"([^\W\d][\w.-]*):(?!//|[\\:])")
# A drive, a host with its port, and an IPv6 or MAC address.
_NO_FIELD = re.compile(r"[A-Za-z]:/|[\w.-]+\.[A-Za-z]+:\d+\b|(?:[0-9A-Fa-f]{0,4}:){2,}[0-9A-Fa-f]")
_UNSUPPORTED = {
    r"[-−–—!](?:$|[^\W\d]|[@#=*'‘])|!\d": "a leading minus or ! is not supported: write NOT",
    r"\+(?:$|[^\W\d]|[@#=*'‘])": "a leading plus is not supported: words side by side are all required",
    r"&&?$|.*&&|.*\|": "& and | are not supported: write AND or OR",
    r".*\^[\d.]+$": "boosts are not supported: leave out the ^",
    r"/.+/$|/.*[*+\[\\]|/$": "regular expressions are not supported: use * and ?",
    r"[<>]=?(?:$|-?\d)|[\d-]+\.\.[\d-]+$": "ranges are not supported: for dates use --since and --until",
    r"(?:NEAR|ONEAR|ADJ|AROUND|WITHIN|XOR|ANDNOT)\d*$|(?:O?NEAR|ADJ|PRE|pre|WITHIN|[NW])/.*|[wW]?/(?:[sp]|\d+)$": (
        "that operator is not supported: for nearness write NEAR/5"
    ),
    r"~\w*$": "a leading ~ is not supported: put it after the word",
}
_RANGE = re.compile(r"[\[{]\s*\S+\s+(?i:TO)\s+\S+\s*[\]}]")


class QuerySyntaxError(ValueError):
    """What is wrong, in words that follow "The query"."""


@dataclass(frozen=True)
class Lexeme:
    """A piece of a query."""

    kind: Literal["(", ")", "AND", "OR", "NOT", "NEAR", "field", "=", "quoted", "word"]
    text: str
    suffix: str = ""
    """What follows a closing quotation mark directly."""


def lex(text: str) -> Iterator[Lexeme]:
    """Yield the pieces of a query."""
    at, is_value = 0, False
    while at < len(text):
        if text[at].isspace():
            at += 1
            continue
        lexeme, at = _next(text, at, is_value=is_value)
        is_value = lexeme.kind in ("field", "=")
        yield lexeme


def _next(text: str, at: int, *, is_value: bool) -> tuple[Lexeme, int]:
    """Read the piece that starts `at`, and say where it ends. The value of a field may hold a colon, as ids do."""
    first = text[at]
    if first in "()":
        return Lexeme("(" if first == "(" else ")", first), at + 1
    if first in _CLOSING:
        end = next((end for end in range(at + 1, len(text)) if text[end] in _CLOSING[first]), None)
        if end is None:
            raise QuerySyntaxError("has a quotation mark that is not closed")
        return _quoted(text, at + 1, end)
    if single := _SINGLE.match(text, at):
        return _quoted(text, *single.span(1))
    if first == "=" and text[at + 1 : at + 2].strip():
        return Lexeme("=", first), at + 1
    if not is_value and (field := _FIELD.match(text, at)) and not _NO_FIELD.match(text, at):
        return Lexeme("field", field[1]), field.end()
    if ranged := _RANGE.match(text, at):
        raise QuerySyntaxError(f"has {ranged[0]}, but ranges are not supported: for dates use --since and --until")
    if not (found := _WORD.match(text, at)):
        raise QuerySyntaxError("has a quotation mark that was not opened")
    return _word(found[0]), found.end()


def _quoted(text: str, start: int, end: int) -> tuple[Lexeme, int]:
    suffix = _AFTER_QUOTE.match(text, end + 1)
    assert suffix
    return Lexeme("quoted", text[start:end], suffix[0]), suffix.end()


def _word(word: str) -> Lexeme:
    if word in OPERATORS:
        return Lexeme(word, word)  # type: ignore[arg-type]
    if NEAR.fullmatch(word):
        return Lexeme("NEAR", word)
    if word.islower() and (word.upper() in OPERATORS or NEAR.fullmatch(word.upper())):
        raise QuerySyntaxError(f"has a lower-case {word!r}: write {word.upper()} for the operator, or quote the word")
    for pattern, problem in _UNSUPPORTED.items():
        if "://" not in word and re.match(pattern, word):
            raise QuerySyntaxError(f"has {word!r}, but {problem}, or quote it to search for it")
    return Lexeme("word", word)
