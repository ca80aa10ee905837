"""Rank the words that may stand for a term."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from termweave.service.analysis.aliases import evidence
from termweave.service.analysis.aliases.contexts import Contexts
from termweave.service.analysis.aliases.reading import Reading, Selection, Uses, candidates, read, select
from termweave.service.analysis.aliases.respellings import spelt_like
from termweave.service.analysis.aliases.statements import stated
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Ints, Mask, distinct_counts, spans, top
from termweave.service.text.spellings import fold
from termweave.service.text.written import written

BUDGET = 2_000_000
"""About how many tokens are read."""
_WEIGHTS = {
    "context": 2.2,
    "topic": 11.4,
    "missing": 1.2,
    "together": -3.0,
    "size": 0.4,
    "usual": -2.5,
    "disguised": 9.9,
    "misspelt": 4.3,
    "compound": -2.0,
    "stated": 14.0,
    "tied": 8.0,
}
_LISTED = -2.8
"""The weight of being in the English word lists. All are a conditional logit's, fitted to words that the benchmark
planted in Reddit posts, but those of `compound`, `stated` and `tied`, which it cannot show."""
_YARDSTICK, _LEAST_YARDSTICK = 10, 6.0
"""A score is how far a word's weighted signs exceed those of the tenth best, taken as at least the usual tenth's."""
STRONG = 6.0
_LEAST_CASES = 2
_MOST_LISTED = 1_000
_MAINLY = 0.3
"""A misspelling has at least this share of its cases in the term's place, and a word with other uses at most."""
_FEW, _OFF_TOPIC = 10, 0.4
"""A word with other uses also has more cases than this, and a lower mean likeness."""


@dataclass(frozen=True)
class Alias:
    """A word that may stand for the term."""

    text: str
    score: float
    is_respelling: bool
    is_stated: bool
    """Whether a text gives it as another name of the term."""
    has_other_uses: bool
    passages: Ints
    """One for each case in which it is more likely than not in the term's place, the surest first."""
    use: tuple[int, int]
    """The first token and the end of its surest use."""
    like_use: tuple[int, int]
    """The same of the term's use that is most like it."""


def rank_aliases(build: Build, term: str, *, least: float = -np.inf, budget: int = BUDGET) -> Iterator[Alias]:
    """Yield the words that score at least so much, best first. A part of a better one, or a longer run, is left out."""
    held = _passages_with(build, term)
    return _Ranking(build, term, held, budget).aliases(least) if held.any() else iter(())


def is_listed(build: Build, word: str) -> bool:
    """Tell whether the English word lists have a word, or each of several."""
    dictionary = build.index.lexicon.inflections()
    return all(dictionary.guess(part) in dictionary for part in word.split())


class _Ranking:
    """The evidence on every word that may stand for a term, which the passages `held` hold."""

    def __init__(self, build: Build, term: str, held: Mask, budget: int) -> None:
        self._build, self._term = build, fold(pl.Series([term])).item()
        self._selection = selection = select(build, held, budget)
        self._reading = reading = read(build.index, build.units.cuts, build.units.pieces[selection.passages])
        self._own = _own_uses(build, term, selection.passages[held[selection.passages]], reading)
        self._contexts = Contexts(reading, selection, self._own)
        self._uses, self._words = candidates(reading)
        passages = reading.passage_of[self._uses.firsts]
        self._cases = evidence.by_case(self._words, passages, *self._contexts.fit(self._uses), selection)
        totals = _totals(build, reading, selection, int(self._words.max(initial=0)) + 1)
        self._weighed = evidence.weigh(self._cases, totals, selection.stands_for)
        is_stated, is_tied = stated(reading, self._own, self._uses)
        self._statements = np.flatnonzero(is_stated | is_tied)
        signs = self._weighed.signs.with_row_index("word").with_columns(
            stated=pl.col("word").is_in(self._words[is_stated].tolist()),
            tied=pl.col("word").is_in(np.setdiff1d(self._words[is_tied], self._words[is_stated]).tolist()),
        )
        self._signs = self._with_spelling(signs.filter((pl.col("free") > 0) | pl.col("stated") | pl.col("tied")))

    def _with_spelling(self, signs: pl.DataFrame) -> pl.DataFrame:
        """Add each word's `text` and the signs of a respelling, and keep the words that have enough cases."""
        examples = np.zeros(len(self._weighed.signs), int)
        examples[self._cases["word"].to_numpy()] = self._cases["best"].to_numpy()
        texts = self._written(self._uses.take(examples[signs["word"].to_numpy()]))
        is_disguised, is_misspelt = spelt_like(self._term, texts)
        is_misspelt = is_misspelt & (signs["share"].to_numpy() >= _MAINLY)
        signs = signs.with_columns(text=texts, disguised=is_disguised, misspelt=is_misspelt)
        signs = signs.with_columns(compound=pl.col("word") >= len(self._reading.keys))
        return signs.filter(
            (pl.col("free") >= _LEAST_CASES) | pl.any_horizontal("disguised", "misspelt", "stated", "tied")
        )

    def _scored(self, least: float) -> pl.DataFrame:
        sums = self._signs.select(list(_WEIGHTS)).to_numpy() @ np.array(list(_WEIGHTS.values()))
        best = top(sums, _MOST_LISTED)
        tenth = sums[best[:_YARDSTICK][-1:]]
        best = best[sums[best] >= tenth + _LISTED + min(least, 0)]  # No other can be the yardstick, or score enough.
        signs: pl.DataFrame = self._signs[best]
        sums = sums[best] + _LISTED * np.array([is_listed(self._build, text) for text in signs["text"]])
        yardstick = np.sort(sums)[::-1][_YARDSTICK - 1 :].max(initial=_LEAST_YARDSTICK)
        return signs.with_columns(score=(sums - yardstick).round(2)).sort("score", "text", descending=[True, False])

    def aliases(self, least: float) -> Iterator[Alias]:
        signs = self._scored(least).filter(pl.col("score") >= least)
        cases = self._cases.with_columns(belief=self._weighed.beliefs)
        cases = cases.filter(pl.col("word").is_in(signs["word"].implode()), ~pl.col("holds_term"))
        cases = cases.sort("belief", "case", descending=[True, False])
        is_taken = np.zeros(len(self._reading.symbols), bool)
        for row in signs.iter_rows(named=True):
            own = cases.filter(word=row["word"])
            statements = self._statements[self._words[self._statements] == row["word"]]
            likely = len(statements) + int((own["belief"] > 0.5).sum())
            uses = self._uses.take(np.concatenate([statements, own["best"].to_numpy()])[: max(likely, 1)])
            tokens = spans(uses.firsts, uses.lasts + 1 - uses.firsts)
            if 2 * np.count_nonzero(is_taken[tokens]) < len(uses.firsts):
                is_taken[tokens] = True
                yield self._alias(row, uses, likely)

    def _alias(self, row: dict[str, float], uses: Uses, likely: int) -> Alias:
        reading, surest = self._reading, uses.take(np.array([0]))
        like = self._own.take(np.array([self._contexts.likest(surest)]))
        use, like_use = (
            (int(reading.positions[one.firsts[0]]), int(reading.positions[one.lasts[0]]) + 1) for one in (surest, like)
        )
        return Alias(
            text=self._written(uses).mode().sort()[0],
            score=row["score"],
            is_respelling=bool(row["disguised"] or row["misspelt"]),
            is_stated=bool(row["stated"]),
            has_other_uses=row["share"] <= _MAINLY and row["usual"] < _OFF_TOPIC and row["size"] > np.log1p(_FEW),
            passages=self._selection.passages[reading.passage_of[uses.firsts[:likely]]],
            use=use,
            like_use=like_use,
        )

    def _written(self, uses: Uses) -> pl.Series:
        reading = self._reading
        texts = reading.spellings.gather(reading.forms[uses.firsts])
        longer = np.flatnonzero(uses.lasts > uses.firsts)
        starts, ends = reading.positions[uses.firsts[longer]], reading.positions[uses.lasts[longer]] + 1
        return fold(texts.scatter(longer, written(self._build.index.tokens, starts, ends)) if len(longer) else texts)


def _passages_with(build: Build, term: str) -> Mask:
    """Tell which passages hold a term themselves, and not only in a near-duplicate."""
    units = build.units
    found = build.index.locate([term], _holders(build, term))
    held = np.zeros(len(units.lengths), bool)
    held[units.passages_at(found.starts, build.index.tokens.document_of(found.starts))] = True
    return held


def _holders(build: Build, term: str) -> Ints:
    documents = np.sort(build.index.count([term]).indices)
    return np.asarray(documents[build.units.originals[documents] == documents])


def _own_uses(build: Build, term: str, passages: Ints, reading: Reading) -> Uses:
    units = build.units
    found = build.index.locate([term], distinct_counts(units.independent[units.group_of_passage[passages]])[0])
    firsts = np.searchsorted(reading.positions, found.starts).clip(max=len(reading.positions) - 1)
    ends = reading.offsets[reading.passage_of[firsts] + 1]
    uses = Uses(firsts, np.minimum(firsts + found.ends - found.starts, ends) - 1)
    return uses.take(reading.positions[firsts] == found.starts)


def _totals(build: Build, reading: Reading, selection: Selection, words: int) -> Ints:
    """Estimate how many cases each word has in all, if some were not read. Only single words have postings."""
    totals = np.zeros(max(words, len(reading.keys)), int)
    if not selection.is_whole:
        indptr, keyed = build.index.postings.indptr, np.flatnonzero(reading.keys >= 0)
        documents = indptr[reading.keys[keyed] + 1] - indptr[reading.keys[keyed]]
        totals[keyed] = documents * len(build.units.independent) // build.index.documents
    return totals
