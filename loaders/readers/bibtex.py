"""BibTeX. The abstract is the text."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import DuplicateBlockKeyBlock, DuplicateFieldKeyBlock, Entry, ParsingFailedBlock
from pylatexenc.latex2text import LatexNodes2Text

from termweave.loaders.readers import limits
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, Skip
from termweave.loaders.readers.rows import Row, read_rows

_ROLES = {
    "text": "abstract annote",
    "title": "title",
    "author": "author editor",
    "source": "journal journaltitle booktitle",
    "date": "date year",
    "labels": "keywords author_keywords",
}
_AS_WRITTEN = ("url", "doi", "file", "eprint")
# Exporters leave these bare in abstracts, where LaTeX would take them for a comment, a tab stop or mathematics.
_BARE = re.compile(r"(?<!\\)(?:[%&#]|\$(?=\s?\d))")
_LATEX = LatexNodes2Text()

# Both libraries log each flaw that they meet, and a flaw that loses anything is a skip here.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield a record for each entry, with the line on which it starts as its row."""
    text = decode(file.read(limits.DOCUMENT, "a BibTeX file"), options.encoding)
    blocks = parse_string(re.sub(r"\r\n?", "\n", text)).blocks

    def rows() -> Iterator[Row | Skip]:
        for block in blocks:
            row = (block.start_line or 0) + 1
            is_repeated = isinstance(block, DuplicateBlockKeyBlock | DuplicateFieldKeyBlock)
            entry = block.ignore_error_block if isinstance(block, ParsingFailedBlock) and is_repeated else block
            if isinstance(entry, ParsingFailedBlock):
                yield Skip(file.place.file, row, "Not a valid BibTeX entry. Check its braces and commas.")
            elif isinstance(entry, Entry):
                try:
                    yield row, _cells(entry, is_enclosed=is_repeated)
                except RecursionError:
                    yield Skip(file.place.file, row, "Braces are nested too deeply.")

    return read_rows(file.place, rows, options)


def _cells(entry: Entry, *, is_enclosed: bool) -> dict[str, Any]:
    """bibtexparser sets aside an entry with a repeated key before it takes the quotes off its values."""
    fields = {}
    for field in entry.fields:
        name, value = field.key.lower(), str(field.value)
        if is_enclosed and value.startswith(('"', "{")):
            value = value[1:-1]
        fields[name] = value if name in _AS_WRITTEN else _from_latex(value)
    cells = {
        role: next((fields.pop(name) for name in names.split() if fields.get(name)), None)
        for role, names in _ROLES.items()
    }
    cells["author"] = (cells["author"] or "").replace(" and ", "; ")
    return fields | cells | {"id": entry.key, "entry_type": entry.entry_type}


def _from_latex(value: str) -> str:
    if any(mark in value for mark in "\\{~"):
        value = _LATEX.latex_to_text(_BARE.sub(r"\\\g<0>", value))
    return " ".join(value.split())
