"""Keep an analyst's statement to reading the graph.

Read mode refuses CREATE, but runs LOAD CSV, administration commands and any procedure that calls itself a reader, such
as gds.graph.drop. So the plan is inspected first. A plan can leave out subqueries that are nested in an expression, so
the text is inspected too.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from termweave.loaders.stores.answers import refused
from termweave.loaders.stores.server.connection import Transaction
from termweave.loaders.stores.tokens import code, tokenise

_OPENINGS = {"MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL", "SHOW"}
_FORBIDDEN_OPERATOR = re.compile(r"LoadCSV|Administration|Terminate|Show(?!Indexes|Constraints|Procedures|Functions)")
# Only the built-in functions have no namespace, and all of those only read.
_CALL = re.compile(r"(?<![\w.])(\w++(?: ?\. ?\w++)++) ?\(")
_READERS = re.compile(
    r"""
      (date|time|datetime|localtime|localdatetime|duration|point|vector\.similarity)\.\w+
    | db\.(labels|relationshipTypes|propertyKeys|schema\.\w+|index\.(fulltext|vector)\.query\w+)
    | gds\.(version|graph\.(list|exists)|util\.\w+|similarity\.\w+|[\w.]+\.(stream|stats|estimate))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ESCAPE = re.compile(r"\\(?:\\|u+([0-9a-fA-F]{4}))")


def check_text(cypher: str) -> None:
    """Refuse a statement whose words show that it does more than read."""
    # Neo4j replaces \u escapes before it looks for strings and comments.
    words = code(tokenise(_ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[0], cypher)))
    if words[0].text.upper() not in _OPENINGS:
        raise refused(f"a statement that begins with {words[0].text[:40]}")
    text = " ".join("''" if word.kind == "string" else word.text for word in words)
    if re.search(r"\bLOAD CSV\b", text, re.IGNORECASE):
        raise refused("LOAD CSV")
    _check_calls(text)


def check_plan(tx: Transaction, cypher: str, parameters: dict[str, Any]) -> None:
    """Refuse a statement whose plan does more than read. It is not run."""
    summary = tx.raw.run(f"EXPLAIN {cypher}", parameters).consume()
    for operator in _operators(summary.plan or {}):
        name = operator["operatorType"].partition("@")[0]
        if _FORBIDDEN_OPERATOR.match(name):
            raise refused(name)
        if name == "ProcedureCall":
            procedure = operator["args"]["Details"].partition("(")[0]
            if not _READERS.fullmatch(procedure):
                raise refused(procedure)
    if summary.query_type != "r":
        raise refused("a statement that changes the database")


def _check_calls(text: str) -> None:
    for found in _CALL.finditer(text.replace("`", "")):
        name = found[1].replace(" ", "")
        if not _READERS.fullmatch(name):
            raise refused(name)


def _operators(plan: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    yield plan
    for child in plan.get("children", []):
        yield from _operators(child)
