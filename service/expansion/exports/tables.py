"""The formats for people and spreadsheets."""

from termweave.service.expansion.exports.export import Export
from termweave.service.search.query import phrases
from termweave.service.storage.spreadsheet import to_csv

_FIRST_COLUMNS = ("rank", "query", "score", "hits", "new", "precision", "path", "spellings")


def csv(export: Export) -> str:
    """The rows, each with the spellings of the terms that it looks for."""
    columns = dict.fromkeys([*_FIRST_COLUMNS, *(column for row in export.rows for column in row)])
    rows = []
    for rank, row in enumerate(export.rows, 1):
        terms = phrases(export.queries[str(rank)], positive=True)
        spellings = dict.fromkeys(text for term in terms for text in _lowered(export, term))
        rows.append({**columns, **row, "spellings": "; ".join(spellings)})
    return to_csv(list(columns), rows)


def plain_list(export: Export) -> str:
    """Each spelling of each wanted term, one a line. How the queries combine them is lost."""
    terms = [term for query in export.queries.values() for term in phrases(query, positive=True)]
    lines = dict.fromkeys(text for term in terms for text in _lowered(export, term))
    return "".join(f"{line}\n" for line in lines)


def _lowered(export: Export, term: str) -> list[str]:
    """`İ` stays, since its lower case is two characters, which no text holds."""
    return ["İ".join(part.lower() for part in spelling.split("İ")) for spelling in export.spellings[term]]
