"""Keep an analyst's statement to reading the graph. A read-only LadybugDB would still read and write other files."""

from itertools import accumulate

from termweave.loaders.errors import InputError
from termweave.loaders.stores.answers import refused
from termweave.loaders.stores.tokens import Token, code, tokenise

# Every other kind of statement (COPY, EXPORT, ATTACH, INSTALL and so on) is known by its first word.
_OPENINGS = {"MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL"}
# The clauses that can follow such an opening, and do more than read.
_CLAUSES = {"LOAD", "CALL", "CREATE", "MERGE", "SET", "DELETE", "REMOVE"}
_CATALOGUE = {"SHOW_TABLES", "TABLE_INFO", "SHOW_CONNECTION", "SHOW_FUNCTIONS", "DB_VERSION"}
# The engine's parser recurses without a limit, and a few thousand levels end the whole process.
_MAX_TOKENS = 5000
_MAX_DEPTH = 100
_NESTING = {"(": 1, "[": 1, "{": 1, "CASE": 1, ")": -1, "]": -1, "}": -1, "END": -1}


def read_only_statement(cypher: str) -> str:
    """The statement without its comments, which the engine ends by other rules than ours. Run only this text."""
    tokens = tokenise(cypher)
    words = code(tokens)
    if words[0].text.upper() not in _OPENINGS:
        raise refused(f"a statement that begins with {words[0].text[:40]}")
    if len(words) > _MAX_TOKENS or max(accumulate(_NESTING.get(word.text.upper(), 0) for word in words)) > _MAX_DEPTH:
        raise InputError(
            f"The query has over {_MAX_TOKENS:,} words and symbols, or nests over {_MAX_DEPTH} deep. "
            "Simplify it, and pass long lists as parameters."
        )
    for position, token in enumerate(words):
        if token.kind == "word" and token.text.upper() in _CLAUSES and not _harmless(words, position):
            raise refused(f"{token.text.upper()} (if it is a name, put it in `backticks`)")
    return "".join(token.text for token in tokens)


def _harmless(words: list[Token], position: int) -> bool:
    following = [token.text.upper() for token in words[position + 1 : position + 3]]
    return words[position].text.upper() == "CALL" and following[1:] == ["("] and following[0] in _CATALOGUE
