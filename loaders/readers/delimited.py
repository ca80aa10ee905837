"""CSV and TSV."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import islice

from termweave.loaders.readers import limits
from termweave.loaders.readers.decoding import encoding_of, lines
from termweave.loaders.readers.files import File, up_to_damage
from termweave.loaders.readers.grids import TOP, Cells, find_header, known_names, name_cells
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, Skip
from termweave.loaders.readers.rows import read_rows

_SEPARATORS = ",\t;|"
_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_FENCE = re.compile(r"```\w*\s*")
# Stands for "one column": no text holds it, as ingest drops it.
_NO_SEPARATOR = "\0"


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield a record for each row. Rows are numbered as a spreadsheet shows them."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.DOCUMENT))
    encoding = encoding_of(file, options.encoding)
    separator, width = _dialect(file, encoding, options)
    yield from read_rows(
        file.place,
        lambda: name_cells(file.place, _grid(file, lines(file, encoding), separator, width), options),
        options,
    )


def _dialect(file: File, encoding: str, options: ReadOptions) -> tuple[str, int]:
    """Choose the separator that shows the most known column names, or else the most even rows; and give the width."""
    top: list[str] = []
    size = 0
    with up_to_damage():
        for line in islice(lines(file, encoding), 100 * TOP):
            top.append(line[: limits.MB // 4])
            if (size := size + len(line)) > limits.MB / 4 and len(top) > 5:
                break
    hint = _HINT.fullmatch(top[0]) if top else None
    usual = "\t" if file.name.endswith((".tsv", ".tab")) else ","
    scores = {}
    for separator in [hint[1]] if hint else dict.fromkeys((usual, *_SEPARATORS, _NO_SEPARATOR)):
        grid = (item[1] for item in _grid(file, iter(top), separator, 0) if not isinstance(item, Skip))
        rows = list(islice((cells for cells in grid if any(map(str.strip, cells))), TOP))
        if not rows:
            continue
        header = find_header(rows, options)
        body = rows[header or 0 :]
        width = Counter(map(len, body)).most_common(1)[0][0] if header is None else len(body[0])
        evenness = sum(len(cells) == width for cells in body) / len(body)
        known = 0 if header is None else known_names(body[0], options)
        if width > 1:
            scores[separator, width] = (known, evenness)
        elif separator == _NO_SEPARATOR or hint:
            scores[separator, width] = (known, 0.8)
    return max(scores, key=scores.__getitem__, default=(usual, 0))


def _grid(file: File, source: Iterator[str], separator: str, width: int) -> Iterator[Cells | Skip]:
    """Parse rows. After a stray quote only its own line is in doubt: the lines that it swallowed are read again."""
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while line := again.popleft() if again else next(source, ""):
            taken.append(line)
            yield line.replace("\0", "")

    number = 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                # A spreadsheet does not show the line that names the separator.
                if number or not _HINT.fullmatch(taken[0]):
                    number += 1
                    if len(cells) > 1 or not _FENCE.fullmatch(taken[0]):
                        yield number, cells
                taken.clear()
            return
        except csv.Error:
            number += 1
            line = taken[0].replace("\0", "").rstrip("\n")
            again.extendleft(reversed(taken[1:]))
            taken.clear()
            fitting = next((cells for cells in _lenient(line, separator) if len(cells) == width or not width), None)
            reason = 'Has a stray quote. Put the cell in quotes, and write each quote inside it as "".'
            yield (number, fitting) if fitting else Skip(file.place.file, number, reason)


def _lenient(line: str, separator: str) -> Iterator[list[str]]:
    """Give the readings of a line that breaks the quoting rules."""
    if '\\"' in line:
        yield next(csv.reader([line], delimiter=separator, skipinitialspace=True, escapechar="\\"))
    if separator in ("\t", _NO_SEPARATOR):
        yield line.split(separator)
    yield next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    yield line.split(separator)
