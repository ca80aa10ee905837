"""TF-IDF over several views of a text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from termweave.service.classification.texts import Texts
from termweave.service.compute.arrays import (
    Ints,
    Matrix,
    document_frequency,
    factorise,
    index_in,
    owners,
    spans,
    tally,
    top,
)
from termweave.service.compute.linear import unit_rows
from termweave.service.compute.weighting import idf, tfidf

_SHORT_CHARACTERS = 300
_MOST_CHARACTERS = 6_000_000
_HEAD = 1_000
_MOST_FEATURES = 300_000
_MOST_WEIGHTS = 30_000_000

Counts = tuple[pl.Series, Matrix]
"""Names, and documents by those names."""


def _words(texts: Texts) -> Counts:
    return texts.words.names, texts.words.counts()


def _title(texts: Texts) -> Counts:
    return texts.title_words.names, texts.title_words.counts()


def _pairs(texts: Texts) -> Counts:
    words, size = texts.words, len(texts.words.names)
    rows = owners(words.offsets)
    inner = np.flatnonzero(rows[:-1] == rows[1:])
    codes, ids = np.unique(words.ids[inner].astype(np.int64) * size + words.ids[inner + 1], return_inverse=True)
    names = words.names.gather(codes // size) + " " + words.names.gather(codes % size)
    return names, tally(rows[inner], ids, (len(texts), len(names)))


def _letters(texts: Texts) -> Counts:
    names, counts = _grams(" " + _one_line(texts).str.to_lowercase() + " ", range(2, 6))
    inside = names.str.contains(r"^.[^ ]*.$")
    return names.filter(inside), counts[:, inside.arg_true().to_numpy()]


def _style(texts: Texts) -> Counts:
    return _grams(_one_line(texts).str.replace_all(r"\d", "0"), range(1, 5))


def _one_line(texts: Texts) -> pl.Series:
    return texts.full.str.head(_HEAD).str.replace_all(r"\s+", " ")


def _grams(lines: pl.Series, sizes: range) -> Counts:
    """Count the runs of characters of each size. The longest window at each place is cut once, and the rest by type."""
    lengths = lines.str.len_chars().to_numpy().astype(np.int64)
    rows = np.repeat(np.arange(len(lines), dtype=np.int32), lengths)
    starts = pl.Series(spans(np.zeros_like(lengths), lengths))
    windows, ids = factorise(lines.gather(rows).str.slice(starts, sizes[-1]))
    fitting = [(windows.str.len_chars() >= size).arg_true() for size in sizes]
    names, columns = factorise(pl.concat(windows.gather(at).str.head(n) for at, n in zip(fitting, sizes, strict=True)))
    prefixes = tally(pl.concat(fitting).to_numpy(), columns, (len(windows), len(names)))
    return names, tally(rows, ids, (len(lines), len(windows))) @ prefixes


@dataclass(frozen=True)
class View:
    """One way to count a text."""

    count: Callable[[Texts], Counts]
    weight: float
    least: int
    """A feature is kept if this many training documents hold it."""


VIEWS = {
    "words": View(_words, 1.0, 1),
    "pairs": View(_pairs, 0.6, 2),
    "title": View(_title, 0.35, 1),
    "letters": View(_letters, 1.15, 2),
    "style": View(_style, 0.65, 2),
}
READABLE = ("words", "pairs", "title")


def views_for(texts: Texts) -> list[str]:
    """Choose the views. Runs of characters help short texts, whose words are too few; on long ones they only cost."""
    characters = int(texts.full.str.len_chars().cast(pl.Int64).sum())
    short = characters <= min(_SHORT_CHARACTERS * len(texts), _MOST_CHARACTERS)
    return list(VIEWS if short else READABLE)


@dataclass(frozen=True)
class Features:
    """A row for each feature: its `view`, `name` and `idf`.

    A feature weighs (1 + ln count) * (1 + ln((1 + documents) / (1 + documents that hold it))). Each view is scaled
    to the length of its weight, and then the whole row to length 1.
    """

    table: pl.DataFrame

    @classmethod
    def fit(cls, texts: Texts, views: Sequence[str], classes: int) -> tuple[Self, Matrix]:
        """Choose the features, and return them with the matrix of `texts`."""
        tables, blocks = [], []
        for view in views:
            names, counts = VIEWS[view].count(texts)
            holding = document_frequency(counts)
            scores = np.where(holding >= VIEWS[view].least, holding, -np.inf)
            kept = np.sort(top(scores, min(_MOST_FEATURES, _MOST_WEIGHTS // classes)))
            idfs = idf(holding[kept], len(texts)).astype(np.float32)
            tables.append(pl.DataFrame({"name": names.gather(kept), "idf": idfs}).with_columns(view=pl.lit(view)))
            blocks.append(_weigh(counts, kept, np.arange(len(kept)), tables[-1], view))
        return cls(pl.concat(tables)), _join(blocks)

    def transform(self, texts: Texts) -> Matrix:
        """Return documents by features."""
        blocks = []
        for (view,), table in self.table.group_by("view", maintain_order=True):
            names, counts = VIEWS[view].count(texts)
            places = index_in(table["name"], names)
            blocks.append(_weigh(counts, places[places >= 0], np.flatnonzero(places >= 0), table, view))
        return _join(blocks)

    def columns(self, *views: str) -> Ints:
        """Return where the features of some views lie."""
        return self.table["view"].is_in(views).arg_true().to_numpy()

    @property
    def words(self) -> pl.Series:
        """The words that training saw."""
        return self.table["name"].gather(self.columns("words"))


def _weigh(counts: Matrix, taken: Ints, columns: Ints, table: pl.DataFrame, view: str) -> Matrix:
    counts = counts[:, taken]
    indices = columns.astype(np.int32)[counts.indices]
    counts = csr_array((counts.data, indices, counts.indptr.astype(np.int32)), shape=(counts.shape[0], table.height))
    return tfidf(counts, table["idf"].to_numpy(), sublinear=True) * np.float32(VIEWS[view].weight)


def _join(blocks: list[Matrix]) -> Matrix:
    return unit_rows(hstack(blocks, format="csr")).sorted_indices()
