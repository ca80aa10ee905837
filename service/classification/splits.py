"""Split examples so that nothing is tested on a near-copy of what was learnt."""

import zlib

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from termweave.service.classification.texts import Texts, Words
from termweave.service.compute.arrays import Ints, factorise, offsets_of, owners, scramble, tally
from termweave.service.text.repeats import find_repeats
from termweave.service.text.spellings import Kind, classify

FOLDS = 5
_REPLY = pl.Series(["re", "fw", "fwd", "aw", "sv"])
_THREAD_SHARE = 0.02


def fingerprints(words: Words, ignored: pl.Series | None = None) -> NDArray[np.uint64]:
    """Hash each document's words without digits, in order, so that `5 red pens` equals `10 Red pens!`.

    A document with no such word gives 0. The hashes are the same in every process and version.
    """
    kept_names = ~words.names.str.contains(r"\p{N}")
    if ignored is not None:
        kept_names &= ~words.names.is_in(ignored.implode())
    codes = np.array([zlib.crc32(name.encode()) for name in words.names], np.int64)
    kept = np.flatnonzero(kept_names.to_numpy()[words.ids])
    offsets = np.searchsorted(kept, words.offsets)
    places = np.arange(len(kept)) - offsets[owners(offsets)]
    totals = np.concatenate([np.zeros(1, np.uint64), np.cumsum(scramble(codes[words.ids[kept]] + (places << 32)))])
    return np.diff(totals[offsets])


def groups_of(texts: Texts) -> Ints:
    """Number the groups of related documents.

    Two are related if they are near-duplicates, differ only in numbers, case and punctuation, or share a title, as
    the posts of a thread do. A title that over a fiftieth of the documents bear is a site's name, and joins nothing.
    """
    count = len(texts)
    rows = np.arange(count)
    forms = classify(texts.tokens.spellings)
    ignored = forms["kind"].is_in([Kind.SYMBOL, Kind.ADDRESS]).to_numpy()
    links = [find_repeats(texts.tokens, np.where(ignored, -1, factorise(forms["word"])[1]), rows).originals]
    titles = fingerprints(texts.title_words, _REPLY)
    for keys, most in ((fingerprints(texts.words), count), (titles, max(2, _THREAD_SHARE * count))):
        _, first, which, sizes = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
        links.append(np.where((keys != 0) & (sizes[which] <= most), first[which], rows))
    graph = tally(np.tile(rows, len(links)), np.concatenate(links), (count, count))
    return connected_components(graph, directed=False)[1]


def deal(groups: Ints, classes: Ints, folds: int = FOLDS) -> Ints:
    """Give each group a fold, dealing those of each class round in turn so that every fold has its share.

    >>> deal(np.array([0, 0, 1, 2, 3]), np.array([0, 0, 1, 0, 1]), 2).tolist()
    [0, 0, 0, 1, 1]
    """
    _, first, which = np.unique(groups, return_index=True, return_inverse=True)
    turns = np.argsort(np.argsort(classes[first], kind="stable"))
    dealt: Ints = (turns % folds)[which]
    return dealt


def first_of_each(classes: Ints, most: int) -> Ints:
    """Return the rows among the first `most` of their class, in order."""
    order = np.argsort(classes, kind="stable")
    ranks = np.arange(len(classes)) - offsets_of(np.bincount(classes))[classes[order]]
    return np.sort(order[ranks < most])
