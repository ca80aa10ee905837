"""Read an analyst's files of seeds, verdicts, topics and categories."""

import re
from pathlib import Path

from termweave.loaders.errors import InputError
from termweave.loaders.readers.lists import read_lines, read_table
from termweave.service.expansion.spec import Kind

_ACCEPTED = dict.fromkeys(("accept", "accepted", "yes", "y", "true", "1", "relevant"), True) | dict.fromkeys(
    ("reject", "rejected", "no", "n", "false", "0", "irrelevant"), False
)


def read_seeds(path: Path) -> list[list[str]]:
    """Return the seeds of one expansion for each line. Commas, semicolons or tabs part the seeds of a line."""
    lines = ([seed.strip('" ') for seed in re.split(r"[,;\t]", line) if seed.strip('" ')] for line in read_lines(path))
    return [seeds for seeds in lines if seeds]


def read_verdicts(path: Path) -> list[tuple[Kind, str, bool]]:
    """Read a table with `verdict`, and `id` (or `hash`) or `term`. A row with an empty verdict is not judged yet."""
    verdicts: list[tuple[Kind, str, bool]] = []
    for number, row in read_table(path, ("id", "hash", "term"), ("verdict",)):
        document, term, verdict = row.get("hash") or row.get("id"), row.get("term"), row["verdict"].lower()
        if not verdict:
            continue
        if verdict not in _ACCEPTED:
            raise InputError(f"{path}, line {number}: the verdict {row['verdict']!r} is neither accept nor reject.")
        if bool(document) == bool(term):
            raise InputError(f"{path}, line {number}: give either a document's id or a term.")
        verdicts.append(("term" if term else "document", term or document or "", _ACCEPTED[verdict]))
    return verdicts


def read_pairs(path: Path, first: str, second: str) -> list[tuple[str, str]]:
    """Read two columns of a table, both filled in every row."""
    rows = read_table(path, (first,), (second,))
    for number, row in rows:
        if not row[first] or not row[second]:
            raise InputError(f"{path}, line {number}: give both a {first} and a {second}.")
    return [(row[first], row[second]) for _, row in rows]
