"""Read an analyst's files of seeds, verdicts, topics and categories."""

import json
import re
from pathlib import Path

from termweave.loaders.errors import InputError
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.lists import read_lines, read_table
from termweave.service.review.judging import Verdict
from termweave.service.storage.spreadsheet import unguarded

_ACCEPTED = dict.fromkeys(("accept", "accepted", "yes", "y", "true", "1", "relevant"), True) | dict.fromkeys(
    ("reject", "rejected", "no", "n", "false", "0", "irrelevant"), False
)
_RECORD = ("author", "time", "undone_by", "undone_time")


def read_seeds(path: Path) -> list[list[str]]:
    """Return the seeds of one expansion for each line. Commas, semicolons or tabs part the seeds of a line."""
    lines = ([seed.strip('" ') for seed in re.split(r"[,;\t]", line) if seed.strip('" ')] for line in read_lines(path))
    return [seeds for seeds in lines if seeds]


def read_verdicts(path: Path) -> list[Verdict]:
    """Read what `judge --list` printed, or a table with `verdict` and `id` (or `hash`) or `term`.

    A row with an empty verdict is not judged yet.
    """
    verdicts = []
    for number, row in _printed(path) or read_table(path, ("id", "hash", "term", "subject"), ("verdict", "accepted")):
        cells = {name: unguarded(cell) for name, cell in row.items() if cell}
        answer, is_term = cells.get("verdict") or cells.get("accepted"), cells.get("kind", "").lower() == "term"
        term = cells.get("subject") if is_term else cells.get("term")
        document = cells.get("hash") or cells.get("id") or (None if is_term else cells.get("subject"))
        if not answer:
            continue
        if answer.lower() not in _ACCEPTED:
            raise InputError(f"{path}, line {number}: the verdict {answer!r} is neither accept nor reject.")
        if bool(document) == bool(term):
            raise InputError(f"{path}, line {number}: give either a document's id or a term.")
        # In a table of documents, such as an audit's or a search's, `author` is the document's own.
        record = {name: cells.get(name) for name in _RECORD} if "kind" in row or "time" in row else {}
        verdict = Verdict("term" if term else "document", term or document or "", _ACCEPTED[answer.lower()])
        verdicts.append(verdict._replace(**record, settles=_ACCEPTED.get(cells.get("settles", "").lower(), False)))  # type: ignore[arg-type]
    return verdicts


def _printed(path: Path) -> list[tuple[int, dict[str, str]]] | None:
    """Read rows that termweave printed as JSON or as an aligned table. Return None for any other file."""
    text = decode(path.read_bytes()).strip()
    lines = text.splitlines()
    if text.startswith("[{"):
        try:
            rows = [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in json.loads(text)]
        except (ValueError, AttributeError) as error:
            raise InputError(f"{path} is not a whole JSON list of rows: {error}") from error
        return list(enumerate(rows, 1))
    if lines[1:] and set(lines[1]) == {"─"}:
        names, *cells = (re.split(r" {2,}", line.strip()) for line in (lines[0], *lines[2:]))
        return [(number, dict(zip(names, row, strict=False))) for number, row in enumerate(cells, 3)]
    return None


def read_pairs(path: Path, first: str, second: str) -> list[tuple[str, str]]:
    """Read two columns of a table, both filled in every row."""
    rows = read_table(path, (first,), (second,))
    for number, row in rows:
        if not row[first] or not row[second]:
            raise InputError(f"{path}, line {number}: give both a {first} and a {second}.")
    return [(row[first], row[second]) for _, row in rows]
