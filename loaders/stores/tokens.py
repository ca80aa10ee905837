"""Split Cypher into tokens, so that guards look at code and not at strings or comments."""

import re
from typing import NamedTuple

from termweave.loaders.errors import InputError

_TOKEN = re.compile(
    r"""
      (?P<space>  \s+ | //[^\r\n]* | /\*.*?\*/ )
    | (?P<string> '(?:[^'\\]|\\.)*+' | "(?:[^"\\]|\\.)*+" )
    | (?P<quoted> (?:`[^`]*`)+ )
    | (?P<open>   ['"`] | /\* )
    | (?P<parameter> \$\w+ )
    | (?P<word>   [A-Za-z_][A-Za-z0-9_]* )
    | (?P<symbol> . )
    """,
    re.VERBOSE | re.DOTALL,
)


class Token(NamedTuple):
    """`kind` is space, string, quoted (a name in backticks), parameter, word or symbol."""

    kind: str
    text: str


def tokenise(cypher: str) -> list[Token]:
    """The tokens of one statement, without a closing semicolon. Each comment becomes a space."""
    if re.search("[\ud800-\udfff]", cypher):
        raise InputError("The query holds bytes that are not text. Write it in UTF-8.")
    tokens = []
    for found in _TOKEN.finditer(cypher):
        kind, text = str(found.lastgroup), found[0]
        if kind == "open":
            raise InputError(f"The query opens {text} at character {found.start() + 1} and never closes it.")
        tokens.append(Token(kind, " " if kind == "space" and text.startswith("/") else text))
    while tokens and (tokens[-1].kind == "space" or tokens[-1].text == ";"):
        tokens.pop()
    if not tokens:
        raise InputError("The query is empty. Try: MATCH (t:Term) RETURN t.text LIMIT 5")
    if Token("symbol", ";") in tokens:
        raise InputError("The query holds several statements. Run one at a time.")
    return tokens


def code(tokens: list[Token]) -> list[Token]:
    """The tokens that are not spaces."""
    return [token for token in tokens if token.kind != "space"]
