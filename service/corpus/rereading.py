"""When a file is read again in another way, find the records of its earlier reading, which the new one replaces."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from termweave.loaders.readers.escaped import as_plain
from termweave.loaders.readers.options import ReadOptions
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.stamps import digest

_PIECE_BYTES = 1 << 20
_KEY = pl.Schema({"file": pl.String, "reading": pl.String})
_ASCII = pl.col("text").str.replace_all("[^!-~]", "")
_WITHOUT_MARKUP = pl.col("text").map_elements(as_plain, pl.String).str.replace_all(r"[\W_]", "")
"""Format 1 kept a field's tags and entities."""


class Reading(NamedTuple):
    """Which bytes of a file were read, and with which options."""

    file: str
    size: int
    content: str
    options: str

    def __str__(self) -> str:
        return f"{self.size}:{self.content}:{self.options}"

    def supersedes(self, earlier: str) -> bool:
        """Tell whether this reading went over all the bytes of an earlier one, and is meant in its place.

        A file that has only grown is not read in another way, so its earlier records all stay.
        """
        size, content, options = earlier.split(":")
        if int(size) == self.size:
            return content == self.content
        return options != self.options and int(size) < self.size and content == _content(self.file, int(size))


def options_digest(options: ReadOptions) -> str:
    """Name the options that shape records."""
    given = {name: value for name, value in asdict(options).items() if value not in (None, False)}
    return digest(given | {"strict": False})


def reading_of(file: str, status: os.stat_result, options: ReadOptions) -> Reading | None:
    """Describe a file that had this `status` when it was read. Return None if it has changed since."""
    try:
        content, now = _content(file, status.st_size), Path(file).stat()
    except OSError:
        return None
    is_same = now.st_mtime_ns == status.st_mtime_ns
    return Reading(file, status.st_size, content, options_digest(options)) if is_same else None


def split_replaced(
    corpus: Corpus,
    unmatched: pl.DataFrame,
    new: pl.DataFrame,
    readings: Mapping[str, Reading],
    options: ReadOptions,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Part the stored records that no `new` one matched: those that have left their file, and those replaced.

    `readings` has each file or archive member that was read to its end.
    """
    supersedes = cache(Reading.supersedes)  # An archive's members share one answer.
    superseded = [
        (file, earlier)
        for file, earlier in unmatched.select("file", "reading").drop_nulls().unique().iter_rows()
        if file in readings and supersedes(readings[file], earlier)
    ]
    unmatched = unmatched.with_row_index()
    # Where the file has changed as well, or format 1 did not say how it was read, only the text can tell.
    is_unknown = pl.col("reading").is_null() & ~pl.col("file").str.starts_with("<")
    is_other = ~pl.col("reading").str.ends_with(options_digest(options))
    replaced = [
        unmatched.join(pl.DataFrame(superseded, _KEY, orient="row"), on=_KEY.names(), how="semi"),
        unmatched.filter(is_other).join(new, on=["file", "hash"], how="semi"),
        unmatched.filter(is_unknown).join(new, on=["file", "row", "hash"], how="semi", nulls_equal=True),
    ]
    replaced.append(_alike(corpus, unmatched.filter(is_unknown), new, _WITHOUT_MARKUP))
    if options.encoding:
        replaced.append(_alike(corpus, unmatched.filter(is_other | is_unknown), new, _ASCII))
    is_replaced = pl.col("index").is_in(pl.concat(rows["index"] for rows in replaced).implode())
    return unmatched.filter(~is_replaced).drop("index"), unmatched.filter(is_replaced).drop("index")


def replacements(earlier: pl.DataFrame, replaced: pl.DataFrame, new: pl.DataFrame, held: pl.Series) -> pl.DataFrame:
    """Return the `earlier` replacements, with one more for each `replaced` text that is no longer `held`."""
    successors = new.select("file", "row", new="hash")
    pairs = replaced.sort("file", "row").join(successors, on=["file", "row"], nulls_equal=True, maintain_order="left")
    is_gone = ~pl.col("old").is_in(held.implode())
    pairs = pairs.select(old="hash", new="new").unique("old", keep="first").filter(is_gone)
    chained = earlier.with_columns(pl.col("new").replace(pairs["old"], pairs["new"])).filter(is_gone)
    return pl.concat([chained, pairs]).sort("old")


def _alike(corpus: Corpus, old: pl.DataFrame, new: pl.DataFrame, plain: pl.Expr) -> pl.DataFrame:
    """Return the `old` records whose row now has the same text, once both are made `plain`."""
    place = ["file", "row"]
    new = new.join(old, on=place, how="semi", nulls_equal=True)
    old = old.join(new, on=place, how="semi", nulls_equal=True)
    old, new = (corpus.with_texts(rows, "text").with_columns(plain) for rows in (old, new))
    return old.join(new, on=[*place, "text"], how="semi", nulls_equal=True)


def _content(file: str, size: int) -> str:
    """Hash the first `size` bytes of a file."""
    content = hashlib.sha256()
    with Path(file).open("rb") as stream:
        while piece := stream.read(min(size - stream.tell(), _PIECE_BYTES)):
            content.update(piece)
    return content.hexdigest()[:16]
