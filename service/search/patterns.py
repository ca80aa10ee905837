"""Phrases as runs of integers, and finding them in a longer run."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, Mask, owners, take_runs, tally
from termweave.service.text.identifiers import Identifier


@dataclass(frozen=True)
class Patterns:
    """Phrases as runs of symbols. A symbol is twice a key, plus one if a pause comes before it; negative if unknown."""

    symbols: Ints
    offsets: Ints
    identifiers: dict[int, list[Identifier]]
    """What the text of a match must also hold, for the phrases that have any."""

    def names(self, rows: Ints) -> pl.Series:
        """Return a string for each of some phrases that is equal for equal runs with equal identifiers."""
        taken, offsets = take_runs(self.offsets, rows)
        symbols = pl.DataFrame({"row": owners(offsets), "symbol": self.symbols[taken]})
        joined = symbols.group_by("row").agg(pl.col("symbol").cast(pl.String).str.join(" "))
        names = pl.repeat("", len(rows), eager=True).scatter(joined["row"], joined["symbol"])
        places = np.flatnonzero(self.is_exact[rows])
        exact = ["".join(f" {text}" for _, text in self.identifiers[row]) for row in rows[places]]
        return names.scatter(places, names.gather(places) + pl.Series(exact, dtype=pl.String)) if exact else names

    @property
    def is_exact(self) -> Mask:
        """Which phrases have identifiers."""
        is_exact = np.zeros(len(self.offsets) - 1, bool)
        is_exact[list(self.identifiers)] = True
        return is_exact

    @property
    def is_plain_word(self) -> Mask:
        """Which phrases the postings of one key answer."""
        is_word: Mask = np.diff(self.offsets) == 1
        return is_word & ~self.is_exact


def walk(patterns: Patterns, phrases: Ints, text: Ints) -> list[tuple[Ints, Ints, Ints]]:
    """Walk a trie of the phrases from every place in `text` at once; return (phrase, first, last) of the matches."""
    lengths = np.diff(patterns.offsets)
    size = 2 + max(text.max(initial=0), patterns.symbols.max(initial=0))
    heads = np.zeros(size, bool)
    heads[patterns.symbols[patterns.offsets[phrases]] | 1] = True
    starts = np.flatnonzero(heads[text | 1])
    nodes, at = np.zeros(len(phrases), np.int64), np.zeros(len(starts), np.int64)
    matches: list[tuple[Ints, Ints, Ints]] = []
    depth = 0
    while len(phrases) and len(starts):
        room = starts + depth < len(text)
        pause = int(depth == 0)  # What comes before a phrase does not matter.
        steps = nodes * size + (patterns.symbols[patterns.offsets[phrases] + depth] | pause)
        edges, nodes = np.unique(steps, return_inverse=True)
        steps = at[room] * size + (text[starts[room] + depth] | pause)
        at = np.minimum(np.searchsorted(edges, steps), len(edges) - 1)
        alive = edges[at] == steps
        starts, at = starts[room][alive], at[alive]
        ended = lengths[phrases] == depth + 1
        endings = tally(nodes[ended], phrases[ended], (len(edges), len(lengths)))
        taken, offsets = take_runs(endings.indptr, at)
        first = starts[owners(offsets)]
        matches.append((endings.indices[taken], first, first + depth))
        phrases, nodes, depth = phrases[~ended], nodes[~ended], depth + 1
    return matches
