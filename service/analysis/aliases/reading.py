"""Choose the passages to read for a term's aliases, and put them as runs of integers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Ints, Mask, owners, take_runs, top
from termweave.service.search.index import Index
from termweave.service.text.tokenise import UNSPACED
from termweave.service.text.tokens import Mark
from termweave.service.vectors.space import GRAPH

_SHARE = 0.25
"""The term's own passages, and an even sample that stands for the corpus, each get at most this share of a budget."""
_CROWDED = 0.5
"""If the term's documents hold more than this share of the passages, evidence is counted by passage."""


@dataclass(frozen=True)
class Selection:
    """Some passages, sorted. The other arrays have a value for each."""

    passages: Ints
    likeness: Floats
    """To the term's passages: 0 is that of the corpus on average, and 1 their own."""
    cases: Ints
    """What counts as one piece of evidence: its group of near-duplicates or, among long documents, itself."""
    holds_term: Mask
    """Whether its case does."""
    is_background: Mask
    thinning: float
    """How many times more thinly the background is sampled than the term's own passages."""
    stands_for: float
    """How many passages of the cases that hold the term each one here stands for."""
    is_whole: bool
    """Whether every passage without the term is here."""


def select(build: Build, held: Mask, budget: int) -> Selection:
    """Take about `budget` tokens: around the passages `held`, from all over, and from those most like them."""
    units, places = build.units, build.space.views[GRAPH]
    lengths, everything = units.lengths, np.arange(len(held))
    cases, holds_term = units.group_of_passage, units.groups_with(held)[units.group_of_passage]
    if holds_term.mean() > _CROWDED:
        cases, holds_term = everything, held

    def thinned(passages: Ints) -> Ints:
        return passages[:: 1 + int(lengths[passages].sum() / (_SHARE * budget))]

    own, background = thinned(np.flatnonzero(held)), thinned(everything)
    centre = places[background].mean(axis=0, dtype=np.float32)
    direction = places[own].mean(axis=0, dtype=np.float32) - centre
    direction /= max(float(direction @ direction), 1e-9)

    likeness = np.asarray(places.dots(direction) - centre @ direction, np.float32)

    stride = 1 + int(lengths[held].sum() / (_SHARE * budget))
    is_own = np.zeros(len(held), bool)
    is_own[own] = True
    # The other passages of the term's documents are thinned as much as its own.
    is_wanted = ~holds_term | is_own | (~held & (everything % stride == 0))
    order = top(np.where(is_wanted, likeness, -np.inf), budget)
    is_background = np.zeros(len(held), bool)
    is_background[background] = True
    is_read = is_own | is_background
    is_read[order[np.cumsum(lengths[order]) <= budget]] = True
    read = np.flatnonzero(is_read)
    is_whole = bool(is_read[~holds_term].all())
    thinning = len(held) / len(background) / stride
    return Selection(
        read, likeness[read], cases[read], holds_term[read], is_background[read], thinning, stride, is_whole
    )


@dataclass(frozen=True)
class Reading:
    """The tokens of some passages, one after another."""

    positions: Ints
    """Each token's among those of the corpus."""
    offsets: Ints
    marks: Ints
    forms: Ints
    """Each token's row in `spellings`."""
    spellings: pl.Series
    is_worded: Mask
    """Which of `spellings` hold a word, and are no number or link."""
    symbols: Ints
    """Each token's number. The forms of a word share one, and so do all numbers."""
    keys: Ints
    """The search key of each symbol, or -1. The last symbol stands for what lies beyond a passage."""

    @cached_property
    def passage_of(self) -> Ints:
        """Each token's place among the passages."""
        return owners(self.offsets)

    def beside(self, tokens: Ints, step: int) -> Ints:
        """Return the symbol that lies `step` after each of some tokens."""
        passages, others = self.passage_of[tokens], tokens + step
        is_inside = others >= self.offsets[passages] if step < 0 else others < self.offsets[passages + 1]
        return np.where(is_inside, self.symbols.take(others, mode="clip"), len(self.keys) - 1)

    def spelt(self, pattern: str) -> Mask:
        """Tell which tokens match a pattern."""
        return np.asarray(self.spellings.str.contains(pattern).to_numpy()[self.forms])


def read(index: Index, cuts: Ints, pieces: Ints) -> Reading:
    """Read some of the pieces that start at `cuts`."""
    positions, offsets = take_runs(cuts, pieces)
    ids, forms = _renumbered(index.tokens.ids[positions], len(index.tokens.spellings))
    spellings = index.tokens.spellings.gather(ids)
    first, count = index.form_offsets[ids], index.form_offsets[ids + 1] - index.form_offsets[ids]
    is_number = spellings.str.contains(r"^[\d.,]+$").to_numpy()
    size = index.postings.shape[0]
    names = size + 1 + np.arange(len(ids))
    names[count == 1] = index.form_keys[first[count == 1]]
    names[is_number] = size
    distinct, symbols = _renumbered(names, size + 1 + len(ids))
    keys = np.append(np.where(distinct < size, distinct, -1), -1)
    marks = index.tokens.marks[positions]
    is_worded = (count > 0) & ~is_number & ~spellings.str.contains("//|^www\\.").to_numpy()
    return Reading(positions, offsets, marks, forms, spellings, is_worded, symbols[forms], keys)


def _renumbered(ids: Ints, size: int) -> tuple[Ints, Ints]:
    """As `np.unique` with its inverse, without the sort."""
    is_used = np.zeros(size, bool)
    is_used[ids] = True
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[ids]


@dataclass(frozen=True)
class Uses:
    """Ranges of the tokens of a reading."""

    firsts: Ints
    lasts: Ints

    def take(self, rows: Ints | Mask) -> "Uses":
        """Keep some."""
        return Uses(self.firsts[rows], self.lasts[rows])


def candidates(reading: Reading) -> tuple[Uses, Ints]:
    """Return the uses of all that could be an alias, and the number of each one's word. A token's is its symbol.

    That is any word but a stop word, whether or not the vocabulary has it. It may also be several tokens: two with
    capitals, two joined by a sign, or single characters of a script in which an unknown word falls apart.
    """
    marks, symbols = reading.marks, reading.symbols.astype(np.int64)
    is_written = reading.is_worded[reading.forms] & (marks & (Mark.NOISE | Mark.REPEATED) == 0)
    is_word = is_written & (marks & Mark.STOPPED == 0)
    goes_on = marks & (Mark.PAUSE | Mark.LINE) == 0
    goes_on[reading.offsets[:-1][np.diff(reading.offsets) > 0]] = False
    is_glued = goes_on & (marks & Mark.GLUED > 0)
    is_name, is_sign = is_word & reading.spelt(r"^\p{Lu}.*\p{Ll}"), reading.spelt(r"^[-*!]$")
    is_unspaced, is_character = is_written & reading.spelt(f"^{UNSPACED}"), reading.spelt(f"^{UNSPACED}$")

    is_split = is_unspaced[:-1] & is_unspaced[1:] & is_glued[1:] & (is_character[:-1] | is_character[1:])
    pairs = np.flatnonzero(is_split | (is_name[:-1] & is_name[1:] & goes_on[1:]))
    is_joined = is_written[:-2] & is_sign[1:-1] & is_glued[1:-1] & is_written[2:] & is_glued[2:]
    triples = np.flatnonzero(is_joined | (is_split[:-1] & is_split[1:]))

    size, singles = len(reading.keys), np.flatnonzero(is_word)
    pair_words = np.unique(symbols[pairs] * size + symbols[pairs + 1], return_inverse=True)[1]
    runs = (symbols[triples] * size + symbols[triples + 1]) * size + symbols[triples + 2]
    triple_words = np.unique(runs, return_inverse=True)[1] + pair_words.max(initial=-1) + 1
    uses = Uses(np.concatenate([singles, pairs, triples]), np.concatenate([singles, pairs + 1, triples + 2]))
    return uses, np.concatenate([symbols[singles], size + pair_words, size + triple_words])
