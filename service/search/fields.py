"""Match a query that may name fields, and so tells the occurrences of one document apart."""

import re
from functools import cached_property

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.compute.arrays import Ints, Mask, factorise
from termweave.service.corpus import predictions
from termweave.service.corpus.columns import cells, shown_name
from termweave.service.corpus.stored import Corpus
from termweave.service.search.finding import wildcard_regex
from termweave.service.search.index import Index
from termweave.service.search.matching import Matcher, combine
from termweave.service.search.nodes import TEXT_FIELDS, Exact, Field, Operation, Query, Wildcard
from termweave.service.search.query import write
from termweave.service.text.folding import loosen
from termweave.service.text.identifiers import tokenise_addresses
from termweave.service.text.spellings import fold

_WHOLE = ("id", "hash", "label", "language", "predicted")
"""Matched as whole values, or `label:spam` would find "not spam"."""
_WORDED = ("author", "source", "file")
_ANYTHING = Wildcard("*")
_MOST_LISTED = 30


class FieldMatcher:
    """Answers one query. `documents` has each document's `title` and `language`."""

    def __init__(self, corpus: Corpus, index: Index, documents: pl.DataFrame, query: Query) -> None:
        self._corpus, self._index, self._documents = corpus, index, documents
        self._document_of: Ints = corpus.occurrences["document"].to_numpy()
        self.in_text = Matcher(index, [query])

    def matches(self, query: Query) -> Mask:
        """Tell which occurrences match."""
        if isinstance(query, Operation):
            return combine(query, self.matches)
        if not isinstance(query, Field):
            return self.in_text.matches(query)[self._document_of]
        name = query.name.lower()
        if name in TEXT_FIELDS:
            offsets = self._index.tokens.offsets
            within = (offsets[:-1], self._title_ends) if name == "title" else (self._title_ends, offsets[1:])
            return Matcher(self._index, [query.query], within).matches(query.query)[self._document_of]
        from termweave.service.search.indexing import index_texts  # It brings the tagger's imports with it.

        values = self._values(query.name).drop_nulls()
        texts, text_of = factorise(values["text"])
        index = None if name in _WHOLE or texts.is_empty() else index_texts(texts)

        def holds(part: Query) -> Mask:
            if isinstance(part, Operation):
                return combine(part, holds)
            if part == _ANYTHING or texts.is_empty():
                is_match = np.ones(len(texts), bool)
            else:
                is_match = Matcher(index, [part]).matches(part) if index else _equals(name, texts, part)
            return np.bincount(values["row"].to_numpy()[is_match[text_of]], minlength=len(self._document_of)) > 0

        return holds(query.query)

    @cached_property
    def _title_ends(self) -> Ints:
        """The position at which each document's text follows its title."""
        titles = tokenise_addresses(self._documents["title"].fill_null(""))
        return self._index.tokens.offsets[:-1] + np.diff(titles.offsets)

    def _values(self, typed: str) -> pl.DataFrame:
        """Return each `text` of a field, with the `row` of its occurrence."""
        name, occurrences = typed.lower(), self._corpus.occurrences
        if name == "date":
            raise InputError("date: is not supported in a query. Use --since and --until.")
        if name == "label":
            return occurrences.select(text="labels").with_row_index("row").explode("text", empty_as_null=False)
        if name == "language":
            return self._documents["language"].gather(self._document_of).to_frame("text").with_row_index("row")
        if name == "predicted":
            if (predicted := predictions.read(self._corpus)).is_empty():
                raise InputError("predicted: needs predictions. Run `termweave classify predict --write`.")
            occurrences = occurrences.join(predicted, on="hash", how="left", maintain_order="left")
        if name in (*_WHOLE, *_WORDED):
            return occurrences.select(text=name).with_row_index("row")
        columns = cells(self._corpus.fields)
        names = {other: _as_typed(shown_name(other)) for other in columns["name"].unique().sort()}
        if same := [other for other, as_typed in names.items() if as_typed == _as_typed(typed)]:
            return columns.filter(pl.col("name").is_in(same)).select("row", "text")
        known = [*TEXT_FIELDS, *_WORDED, *_WHOLE, *dict.fromkeys(names.values())]
        raise InputError(
            f"There is no field {typed!r}. Quote the word if its colon is part of it. "
            f"The fields are {', '.join(known[:_MOST_LISTED])}{' and more' if known[_MOST_LISTED:] else ''}."
        )


def _as_typed(name: str) -> str:
    """Spell a column's name so that a query can hold it.

    >>> _as_typed("Vendor / Project"), _as_typed("2024 total")
    ('vendor_project', '_2024_total')
    """
    return re.sub(r"^(?=\d)", "_", re.sub(r"[\W_]+", "_", name.casefold()).strip("_"))


def _equals(name: str, values: pl.Series, term: Query) -> Mask:
    """Tell which of a field's values are the term as a whole. Only ids, which may differ in case, are not folded."""
    if isinstance(term, Exact):
        return (values == term.text).to_numpy()
    if not isinstance(term, str | Wildcard):
        raise InputError(f"{name}: takes a whole value or a wildcard, and not {write(term)}.")
    wanted = pl.Series([term if isinstance(term, str) else term.pattern])
    if name != "id":
        values, wanted = loosen(fold(values)), loosen(fold(wanted))
    if isinstance(term, str):
        return values.is_in(wanted.implode()).to_numpy()
    return values.str.contains(f"(?s)^{wildcard_regex(wanted.item(), '.')}$").to_numpy()
