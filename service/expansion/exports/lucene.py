"""Lucene's query syntax, and Elasticsearch's request for the same clauses."""

import json
import re
from collections.abc import Mapping
from typing import Any

from termweave.service.expansion.exports.clauses import Clause, Group, Phrase, Translator, matches, within_limit
from termweave.service.expansion.exports.export import Difference, Export
from termweave.service.search.query import write

_NOTHING = "(*:* AND NOT *:*)"
"""Stands for a term of which Lucene keeps no token. The parser would drop that, and so widen an AND."""
_OCCURRENCES = {"AND": "must", "OR": "should", "NOT": "must_not"}


def query_lines(export: Export) -> str:
    """One query a line, in the syntax of Lucene, Solr and Elasticsearch's `query_string`."""
    translator = Translator(export)
    clauses: dict[str, Clause] = {}
    for rank, query in export.queries.items():
        subject = "the query of the seeds" if rank == "seeds" else f"query {rank}"
        clauses |= within_limit({rank: translator.clause(query)}, export.expected, subject)
    _compare(export, "Lucene", clauses)
    field = export.field.replace("-", r"\-")
    return "".join(f"{field}:{_written(clause)}\n" for clause in clauses.values())


def request_body(export: Export) -> str:
    """A request body for `_search`. Each query is named, so a hit lists those that it matched."""
    translator = Translator(export)
    clauses = {rank: translator.clause(query) for rank, query in export.queries.items()}
    clauses = within_limit(clauses, export.expected, "the request")
    named = []
    for rank, difference in _compare(export, "Elasticsearch", clauses).items():
        name, body = write(export.queries[rank]), _body(clauses[rank], export.field)
        if difference:  # A request has no comments, but it can hold one more name.
            body = {"bool": {"must": [body], "_name": f"On the exported corpus, this {difference}: {name}"}}
        named.append({"bool": {"must": [body], "_name": name}})
    # A `bool` with no clauses would match everything.
    query = {"bool": {"should": named, "minimum_should_match": 1}} if named else {"match_none": {}}
    return json.dumps({"query": query}, indent=2) + "\n"


def _compare(export: Export, tool: str, clauses: Mapping[str, Clause]) -> dict[str, Difference]:
    documents = export.snapshot.build.index.documents
    return export.compare(tool, {rank: matches(clause, documents) for rank, clause in clauses.items()})


def _written(clause: Clause) -> str:
    if isinstance(clause, list):
        return _joined("OR", list(map(_quoted, clause))) if clause else _NOTHING
    parts = list(map(_written, clause.parts))
    return f"NOT {parts[0]}" if clause.operator == "NOT" else _joined(clause.operator, parts)


def _joined(operator: str, parts: list[str]) -> str:
    return "(" + f" {operator} ".join(parts) + ")" if parts[1:] else parts[0]


def _quoted(phrase: Phrase) -> str:
    escaped = re.sub(r'(["\\])', r"\\\1", phrase.text)
    return f'"{escaped}"~{phrase.slop}' if phrase.slop else f'"{escaped}"'


def _body(clause: Clause, field: str) -> dict[str, Any]:
    if isinstance(clause, list):
        phrases = [{"match_phrase": {field: {"query": phrase.text, "slop": phrase.slop}}} for phrase in clause]
        return {"bool": {"should": phrases}} if phrases else {"match_none": {}}
    if clause.operator != "NOT" and len(clause.parts) == 1:
        return _body(clause.parts[0], field)
    occurrences: dict[str, list[dict[str, Any]]] = {}
    for part in clause.parts:
        # A `must_not` by itself would cost one more clause, which matches everything.
        if clause.operator == "AND" and isinstance(part, Group) and part.operator == "NOT":
            occurrences.setdefault("must_not", []).append(_body(part.parts[0], field))
        else:
            occurrences.setdefault(_OCCURRENCES[clause.operator], []).append(_body(part, field))
    return {"bool": occurrences}
