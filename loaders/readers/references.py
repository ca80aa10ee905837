"""Bibliographies in RIS and in Web of Science's plain text. The abstract is the text."""

import re
from collections.abc import Iterator
from typing import Any

import rispy

from termweave.loaders.readers import limits
from termweave.loaders.readers.decoding import encoding_of, lines
from termweave.loaders.readers.files import File, too_large
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, Skip
from termweave.loaders.readers.rows import Row, read_rows

_START = re.compile(r"TY {1,2}- |PT [A-Z]\s*$")
# As some databases write a tag, and as it looks when copied from a page.
_LOOSE_TAG = re.compile(r"^([A-Z][A-Z0-9])[ \xa0]{1,2}[-–](?=\s|$)")
# rispy's names for the tags of each role, best first: RIS's, then Web of Science's.
_ROLES = {
    "text": "abstract notes_abstract",
    "title": "title primary_title document_title",
    "id": "doi id accession_number",
    "author": "authors first_authors",
    "source": "journal_name secondary_title alternate_title3 alternate_title1 publication_name",
    "date": "year publication_year date",
    "labels": "keywords author_keywords",
}


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield a record for each reference, with the line on which it starts as its row."""
    encoding = encoding_of(file, options.encoding)
    return read_rows(file.place, lambda: _rows(file, encoding), options)


def _rows(file: File, encoding: str) -> Iterator[Row | Skip]:
    for row, entry in _entries(file, encoding):
        is_ris = entry[0].startswith("TY")
        parser = rispy.RisParser if is_ris else rispy.WokParser
        # The end tag is added, as rispy drops in silence a reference that lacks it.
        tagged = [*(_LOOSE_TAG.sub(r"\1  -", line) for line in entry), "ER  - "] if is_ris else [*entry, "ER"]
        (reference,) = parser(mapping=_Names(parser.DEFAULT_MAPPING), enforce_list_tags=False).parse_lines(iter(tagged))
        yield row, _cells(reference)


class _Names(dict[str, str]):
    """A tag that rispy does not know keeps its own name."""

    def __missing__(self, tag: str) -> str:
        return tag


def _entries(file: File, encoding: str) -> Iterator[tuple[int, list[str]]]:
    start = size = 0
    entry: list[str] = []
    for number, line in enumerate(lines(file, encoding), 1):
        line = line.removeprefix("\ufeff")  # Exports come in batches, which people join.
        if _START.match(line):
            if entry:
                yield start, entry
            start, size, entry = number, 0, [line]
        elif entry and line.strip():
            entry.append(line)
            if (size := size + len(line)) > limits.DOCUMENT:
                raise too_large(limits.DOCUMENT, "a reference")
    if entry:
        yield start, entry


def _cells(reference: dict[str, Any]) -> dict[str, Any]:
    cells: dict[str, Any] = {
        role: next((reference.pop(name) for name in names.split() if reference.get(name)), None)
        for role, names in _ROLES.items()
    }
    for role, separator in (("title", " "), ("author", "; "), ("source", " "), ("date", " ")):
        if isinstance(cells[role], list):
            cells[role] = separator.join(cells[role])
    # RIS writes a date as 2021/03/14/spring, and may leave any part but the year empty.
    if parts := re.match(r"(\d{4})(?:/(\d\d?)?(?:/(\d\d?)?)?)?", cells["date"] or ""):
        cells["date"] = f"{parts[1]}-{int(parts[2] or 1) or 1:02}-{int(parts[3] or 1) or 1:02}"
    return cells | {name: value for name, value in reference.items() if name not in cells}
