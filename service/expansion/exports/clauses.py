"""An export's queries as Lucene's clauses: phrases under AND, OR and NOT, no more of them than Lucene takes."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain, product
from typing import TypeAlias

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.compute.arrays import Ints, Mask
from termweave.service.expansion.exports.analyser import TOKEN, Positions, analyse, lower
from termweave.service.expansion.exports.export import Export
from termweave.service.expansion.exports.word_sizes import size_per_word
from termweave.service.search.query import Near, Operation, Query, write

MOST_CLAUSES = 1024
"""The default limit of Lucene, Solr and OpenSearch, and the least of Elasticsearch. A phrase counts as one."""

log = logging.getLogger("termweave")


@dataclass(frozen=True, eq=False)
class Phrase:
    """A phrase query, and the documents that it matches."""

    text: str
    slop: int
    documents: Ints


@dataclass(frozen=True)
class Group:
    """An operator and its clauses."""

    operator: str
    parts: Sequence["Clause"]


Clause: TypeAlias = list[Phrase] | Group
"""A list matches where any of its phrases does. They are the ways to write one thing, the commonest first."""


@dataclass(frozen=True)
class _Spelling:
    text: str
    tokens: tuple[str, ...]
    is_widened: bool
    """Whether it takes in what Lucene does not part from the term, as `victim's` does."""
    documents: Ints


class Translator:
    """Turns queries into clauses."""

    def __init__(self, export: Export) -> None:
        spelt = _whole_tokens(export.usages)
        self._positions = Positions(chain.from_iterable(spelt["tokens"].to_list()), export.texts())
        self._spellings: dict[str, list[_Spelling]] = {term: [] for term in export.spellings}
        for term, text, tokens, is_widened in spelt.iter_rows():
            self._spellings[term].append(_Spelling(text, tuple(tokens), is_widened, self._positions.documents(tokens)))
        # Each Chinese character is a token, so a gap of words is a longer one of tokens.
        self._tokens_per_word = max(1, size_per_word(export.snapshot.build.index, _token_counts))

    def clause(self, query: Query) -> Clause:
        """Translate a query."""
        if isinstance(query, str):
            return [Phrase(spelling.text, 0, spelling.documents) for spelling in self._spellings[query]]
        if isinstance(query, Near):
            slop = int(query.gap * self._tokens_per_word)
            return Group("OR", [self._near(left, right, slop) for left, right in product(query.left, query.right)])
        if not isinstance(query, Operation):  # Only a term of an earlier release's run can read as new syntax.
            raise InputError(f"{write(query)} cannot be exported. Make a new run with `termweave expand --name`.")
        return Group(query.operator, [self.clause(operand) for operand in query.operands])

    def _near(self, left: str, right: str, slop: int) -> Clause:
        """Slop costs two more for words in the other order, so each pair is written both ways round."""
        pairs: dict[str, Phrase] = {}
        for one, other in product(self._spellings[left], self._spellings[right]):
            is_usual = not one.is_widened and not other.is_widened
            if is_usual or len(np.intersect1d(one.documents, other.documents, assume_unique=True)):
                for first, second in ((one, other), (other, one)):
                    documents = self._positions.documents(first.tokens + second.tokens, slop)
                    if is_usual or len(documents):
                        text = f"{first.text} {second.text}"
                        pairs[text] = Phrase(text, slop, documents)
        # Slop alone would also let the words of a phrase drift apart.
        phrases = [self.clause(term) for term in (left, right) if self._is_phrase(term)]
        return Group("AND", [*phrases, list(pairs.values())])

    def _is_phrase(self, term: str) -> bool:
        return any(len(spelling.tokens) > 1 and not spelling.is_widened for spelling in self._spellings[term])


def matches(clause: Clause, documents: int) -> Mask:
    """Tell which of the documents a clause matches."""
    if isinstance(clause, Group):
        found = [matches(part, documents) for part in clause.parts]
        return ~found[0] if clause.operator == "NOT" else reduce(_JOIN[clause.operator], found)
    held = np.zeros(documents, bool)
    for phrase in clause:
        held[phrase.documents] = True
    return held


_JOIN = {"AND": np.logical_and, "OR": np.logical_or}


def within_limit(clauses: Mapping[str, Clause], expected: Mapping[str, Mask], subject: str) -> dict[str, Clause]:
    """Cut clauses that are sent together down to `MOST_CLAUSES` phrases, keeping those that decide the most hits."""
    lists = [gains for rank, clause in clauses.items() for gains in _gains(clause, expected[rank].copy())]
    # An empty list is written as two clauses that contradict each other.
    room = MOST_CLAUSES - sum(1 if gains else 2 for gains in lists)
    if room < 0:
        raise InputError(
            f"{subject.capitalize()} would hold {len(lists):,} terms, and Lucene takes {MOST_CLAUSES:,}. "
            "Expand with a lower --top, or use --format lucene, whose queries are sent one at a time."
        )
    spare = [(-gain, place, phrase) for gains in lists for place, (phrase, gain) in enumerate(gains) if place]
    dropped = {phrase for _, _, phrase in sorted(spare, key=lambda item: item[:2])[room:]}
    if dropped:
        message = "To keep within Lucene's %s clauses, %s leaves out the %s spellings that find least in this corpus."
        log.warning(message, f"{MOST_CLAUSES:,}", subject, f"{len(dropped):,}")
    return {rank: _without(clause, dropped) for rank, clause in clauses.items()}


def _gains(clause: Clause, wanted: Mask) -> Iterator[list[tuple[Phrase, int]]]:
    """Yield each list's phrases with how many `wanted` documents each is the first to match, and strike those off."""
    if isinstance(clause, list):
        gains = []
        for phrase in clause:
            gains.append((phrase, int(wanted[phrase.documents].sum())))
            wanted[phrase.documents] = False
        yield gains
    elif clause.operator == "NOT":
        yield from _gains(clause.parts[0], ~wanted)
    elif clause.operator == "OR":
        for part in clause.parts:
            yield from _gains(part, wanted)
    else:
        for part in clause.parts:
            yield from _gains(part, wanted.copy())
        wanted &= ~matches(clause, len(wanted))


def _without(clause: Clause, dropped: set[Phrase]) -> Clause:
    if isinstance(clause, Group):
        return Group(clause.operator, [_without(part, dropped) for part in clause.parts])
    return [phrase for phrase in clause if phrase not in dropped]


def _token_counts(texts: pl.Series) -> pl.Series:
    return analyse(texts).list.len()


def _whole_tokens(usages: pl.DataFrame) -> pl.DataFrame:
    """Widen each spelling to the ends of the tokens that Lucene finds it in: `term`, `text`, `tokens`, `is_widened`."""
    start = pl.col("before").str.len_chars()
    placed = usages.with_row_index().with_columns(
        context=pl.concat_str("before", "spelling", "after"),
        start=start,
        end=start + pl.col("spelling").str.len_chars(),
    )
    pieces = placed.select("index", "start", "end", piece=pl.col("context").str.extract_all(f"{TOKEN}|(?s:.)"))
    size = pl.col("piece").str.len_chars()
    touched = (
        pieces.explode("piece")
        .with_columns(size=size, reach=size.cum_sum().over("index"))
        .filter(pl.col("reach") > pl.col("start"), pl.col("reach") - pl.col("size") < pl.col("end"))
    )
    widened = touched.group_by("index").agg(text=pl.col("piece").str.join(""))
    spelt = placed.join(widened, on="index", maintain_order="left")
    texts = lower(spelt["text"].str.replace_all(r"\p{Cc}", " "))
    return (
        spelt.select("term", text=texts, tokens=analyse(texts), is_widened=pl.col("text") != pl.col("spelling"))
        .filter(pl.col("tokens").list.len() > 0)
        .sort("is_widened", maintain_order=True)
        .unique(["term", "tokens"], keep="first", maintain_order=True)
    )
