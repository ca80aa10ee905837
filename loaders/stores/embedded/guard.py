"""Keep an analyst's statement to reading the graph. A read-only LadybugDB would still read and write other files."""

from termweave.loaders.stores.answers import refused
from termweave.loaders.stores.tokens import Token, code, tokenise

# Every other kind of statement (COPY, EXPORT, ATTACH, INSTALL and so on) is known by its first word.
_OPENINGS = {"MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL"}
# The clauses that can follow such an opening, and do more than read.
_CLAUSES = {"LOAD", "CALL", "CREATE", "MERGE", "SET", "DELETE", "REMOVE"}
_CATALOGUE = {"SHOW_TABLES", "TABLE_INFO", "SHOW_CONNECTION", "SHOW_FUNCTIONS", "DB_VERSION"}


def read_only_statement(cypher: str) -> str:
    """The statement without its comments, which the engine ends by other rules than ours. Run only this text."""
    tokens = tokenise(cypher)
    words = code(tokens)
    if words[0].text.upper() not in _OPENINGS:
        raise refused(f"a statement that begins with {words[0].text[:40]}")
    for position, token in enumerate(words):
        if token.kind == "word" and token.text.upper() in _CLAUSES and not _harmless(words, position):
            raise refused(f"{token.text.upper()} (if it is a name, put it in `backticks`)")
    return "".join(token.text for token in tokens)


def _harmless(words: list[Token], position: int) -> bool:
    following = [token.text.upper() for token in words[position + 1 : position + 3]]
    return words[position].text.upper() == "CALL" and following[1:] == ["("] and following[0] in _CATALOGUE
