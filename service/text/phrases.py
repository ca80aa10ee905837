"""Join words that keep standing side by side into phrases."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from termweave.service.compute.arrays import (
    Floats,
    Ints,
    KeySet,
    Mask,
    distinct_counts,
    factorise,
    held_by,
    occurrences,
)
from termweave.service.compute.parallel import in_threads
from termweave.service.text.tokens import Mark, Tokens

LEAST_NPMI = 0.4
LEAST_DOCUMENTS = 3
LONGEST = 3


@dataclass(frozen=True)
class Items:
    """The content words and phrases of a block of documents, in the order of the text."""

    tokens: Tokens
    ids: Ints
    """Each item's row in the list of texts."""
    positions: Ints
    """Its first token."""
    lengths: Ints
    wanted: Mask
    """Whether it is of a part of speech that makes terms."""
    modifier: Mask
    """Whether it can start a phrase."""

    def documents(self, rows: Ints | Mask) -> Ints:
        """Return the corpus's numbers for the documents of some items."""
        return self.tokens.first + self.tokens.document_of(self.positions[rows])


def join_phrases(blocks: list[Items], texts: pl.Series, forms: pl.DataFrame, least_documents: int) -> pl.Series:
    """In `blocks`, replace each recurring pair of adjacent items by one, up to three words long. Return the new texts.

    A pair is a noun or adjective and then a term, with nothing but a space between them in the text. It recurs if its
    normalised pointwise mutual information is at least 0.4, in `least_documents` and at least three documents.
    Of two pairs that overlap, the stronger wins. `forms` gives each spelling's folded `word`, and if it `is_foreign`.
    """
    for _ in range(LONGEST - 1):
        pairs, strengths = _associated(blocks, len(texts), least := max(least_documents, LEAST_DOCUMENTS))
        found = list(in_threads(partial(_find, pairs), blocks))
        holders = ((items.documents(starts), numbers) for items, (starts, numbers) in zip(blocks, found, strict=True))
        strengths[~held_by(holders, len(strengths), least)] = 0
        found = [_strongest(starts, numbers, strengths) for starts, numbers in found]
        spelt = pl.concat(in_threads(lambda pair: _spellings(pair[0], *pair[1]), zip(blocks, found, strict=True)))
        if spelt.is_empty():
            break
        names = _names(spelt, forms, texts.gather(pairs.keys & 0xFFFFFFFF))
        known = len(texts)
        texts, renumbered = factorise(pl.concat([texts, names["name"]]))
        joined = np.zeros(len(strengths), np.int32)
        joined[names["pair"].to_numpy()] = renumbered[known:]
        for at, (starts, numbers) in enumerate(found):
            blocks[at] = _join(blocks[at], renumbered, starts, joined[numbers])
    return texts


def _pairs(items: Items) -> tuple[Ints, Ints]:
    """Return the items that could start a phrase, and a key for each with its next."""
    adjacent = (items.positions[:-1] + items.lengths[:-1] == items.positions[1:]) & (items.ids[:-1] != items.ids[1:])
    fits = items.modifier[:-1] & items.wanted[1:] & (items.lengths[:-1] + items.lengths[1:] <= LONGEST)
    starts = np.flatnonzero(adjacent & fits & ~items.tokens.marked(Mark.PAUSE)[items.positions[1:]])
    return starts, items.ids[starts].astype(np.int64) << 32 | items.ids[starts + 1]


def _associated(blocks: list[Items], size: int, least: int) -> tuple[KeySet, Floats]:
    """Return the pairs that occur `least` times with a high enough NPMI, and that NPMI."""
    counts = occurrences((items.ids for items in blocks), size)
    keys, together = distinct_counts(np.concatenate([keys for _, keys in in_threads(_pairs, blocks)]))
    keys, seen = keys[together >= least], together[together >= least] / max(counts.sum(), 1)
    share = counts / max(counts.sum(), 1)
    npmi = np.log(seen / (share[keys >> 32] * share[keys & 0xFFFFFFFF])) / -np.log(seen)
    return KeySet(keys[npmi >= LEAST_NPMI]), npmi[npmi >= LEAST_NPMI].astype(np.float32)


def _find(pairs: KeySet, items: Items) -> tuple[Ints, Ints]:
    starts, keys = _pairs(items)
    rows, numbers = pairs.find(keys)
    return starts[rows], numbers


def _strongest(starts: Ints, numbers: Ints, strengths: Floats) -> tuple[Ints, Ints]:
    """Keep the pairs that no stronger one overlaps. Of two equals the earlier wins."""
    own, overlap = strengths[numbers], np.diff(starts) == 1
    wins = own > 0
    wins[1:] &= own[1:] > own[:-1] * overlap
    wins[:-1] &= own[:-1] >= own[1:] * overlap
    return starts[wins], numbers[wins]


def _spellings(items: Items, starts: Ints, numbers: Ints) -> pl.DataFrame:
    """Count how each pair is spelt. Its head and its tail have one token or two."""
    columns = {"pair": pl.Series(numbers)}
    for name, rows in (("head", starts), ("tail", starts + 1)):
        first, last = items.positions[rows], items.positions[rows] + items.lengths[rows] - 1
        columns[name] = pl.Series(items.tokens.ids[first])
        columns[f"{name}_end"] = pl.Series(items.tokens.ids[last]).set(pl.Series(first == last), None)
    return pl.DataFrame(columns).group_by(*columns).len()


def _names(spelt: pl.DataFrame, forms: pl.DataFrame, lemmas: pl.Series) -> pl.DataFrame:
    """A phrase takes its commonest spelling, ending in a lemma unless it hardly ever does ("united states").

    Outside the tagged language its words may have to agree, so there it stays just as it is most often written.
    """
    count, words = pl.col("len"), forms["word"]
    spelt = spelt.group_by(pl.exclude("len")).agg(count.sum())
    spelt = spelt.select(
        "pair",
        count,
        lemma=lemmas.gather(spelt["pair"]),
        is_foreign=forms["is_foreign"].gather(spelt["tail"]),
        **{
            name: pl.concat_str(
                words.gather(spelt[name]), words.gather(spelt[f"{name}_end"]), separator=" ", ignore_nulls=True
            )
            for name in ("head", "tail")
        },
    )
    head, tail, whole = (
        pl.col(name).filter(pl.col(f"{name}s") == pl.col(f"{name}s").max()).min() for name in ("head", "tail", "whole")
    )
    counted = spelt.with_columns(heads=count.sum().over("pair", "head"), tails=count.sum().over("pair", "tail"))
    plain = count.filter(pl.col("tail") == pl.col("lemma")).sum() / count.sum() >= 0.05
    counted = counted.with_columns(
        whole=pl.col("head") + " " + pl.col("tail"), wholes=count.sum().over("pair", "head", "tail")
    )
    named = counted.group_by("pair").agg(
        head, tail, whole, pl.col("lemma").first(), pl.col("is_foreign").all(), plain=plain
    )
    composed = pl.col("head") + " " + pl.when("plain").then("lemma").otherwise("tail")
    return named.select("pair", name=pl.when("is_foreign").then("whole").otherwise(composed))


def _join(items: Items, renumbered: Ints, starts: Ints, phrases: Ints) -> Items:
    """Join each item at `starts` with the next."""
    ids, lengths, wanted = renumbered[items.ids], items.lengths.copy(), items.wanted.copy()
    ids[starts], wanted[starts] = phrases, True
    lengths[starts] += lengths[starts + 1]
    kept = np.ones(len(ids), bool)
    kept[starts + 1] = False
    joined = replace(items, ids=ids, lengths=lengths, wanted=wanted)
    return replace(items, **{name: column[kept] for name, column in vars(joined).items() if name != "tokens"})
