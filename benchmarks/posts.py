"""Generate a forum of any size, whose vocabulary keeps growing.

    python benchmarks/posts.py CORPUS.jsonl.gz POSTS OUT.jsonl

A post is a walk along the word pairs of an English corpus, 69 words long on average. Coined words take the place of
some of its words: 6% come from the post's topic, one of 500, and 4% from an endless heavy tail. One post in eight
quotes an earlier one, and a third of the authors have a signature. The seed is fixed.
"""

import argparse
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl

from termweave.service.compute.arrays import factorise, flatten, offsets_of, owners

MEAN_WORDS = 69
TOPICS, TOPIC_WORDS = 500, 60
_QUOTED, _SIGNATURE = 24, 6
_SYLLABLES = [first + vowel for first in "bdfgklmnprstvz" for vowel in "aeiou"]
_BATCH = 100_000


def coined(numbers: np.ndarray) -> pl.Series:
    """Spell each number as a word of its own."""
    syllables, rest = pl.Series(["", *_SYLLABLES]), numbers + len(_SYLLABLES) ** 2
    words = pl.Series(["n"]).gather(np.zeros(len(numbers), int))
    while rest.any():
        words = syllables.gather(np.where(rest > 0, 1 + rest % len(_SYLLABLES), 0)) + words
        rest = rest // len(_SYLLABLES)
    return words


def seed_word(topic: int) -> str:
    """Return a common word of a topic."""
    return coined(np.array([topic * TOPIC_WORDS + 2])).item()


class Chain:
    """Draws each word from those that follow the one before it in a corpus."""

    def __init__(self, corpus: Path, random: np.random.Generator) -> None:
        self._random = random
        self.words, self._ids = factorise(flatten(pl.read_ndjson(corpus)["text"].str.extract_all(r"\S+"))[0])
        self._followers = np.roll(self._ids, -1)[np.argsort(self._ids, kind="stable")]
        self._offsets = offsets_of(np.bincount(self._ids))

    def walk(self, offsets: np.ndarray) -> np.ndarray:
        ids, at, ends = np.empty(offsets[-1], int), offsets[:-1], offsets[1:]
        last = self._random.choice(self._ids, len(at))
        while len(at):
            ids[at] = last
            going = at + 1 < ends
            at, ends, last = at[going] + 1, ends[going], last[going]
            last = self._followers[self._random.integers(self._offsets[last], self._offsets[last + 1])]
        return ids


def write_posts(corpus: Path, count: int, path: Path) -> int:
    """Write JSON lines, and return how many words they hold."""
    random = np.random.default_rng(0)
    chain, total = Chain(corpus, random), 0

    def zipf(size: int, among: int, shift: int) -> np.ndarray:
        weights = 1 / (np.arange(among) + shift)
        return random.choice(among, size, p=weights / weights.sum())

    def joined(words: pl.Series, offsets: np.ndarray) -> pl.Series:
        table = pl.DataFrame({"post": owners(offsets), "word": words})
        return table.group_by("post", maintain_order=True).agg(pl.col("word").str.join(" "))["word"]

    authors = count // 40 + 1
    bounds = np.arange(authors + 1) * _SIGNATURE
    signatures = joined(chain.words.gather(chain.walk(bounds)), bounds)
    with path.open("wb") as file:
        for first in range(0, count, _BATCH):
            size = min(_BATCH, count - first)
            own = MEAN_WORDS - _QUOTED / 8 - _SIGNATURE / 3
            offsets = offsets_of(3 + random.lognormal(np.log(own - 2) - 0.9**2 / 2, 0.9, size).astype(int))
            words, topics = chain.words.gather(chain.walk(offsets)), zipf(size, TOPICS, 10)
            lots = random.random(len(words))
            topical, rare = np.flatnonzero(lots < 0.06), np.flatnonzero(lots > 0.96)
            numbers = topics[owners(offsets)[topical]] * TOPIC_WORDS + zipf(len(topical), TOPIC_WORDS, 3)
            tail = TOPICS * TOPIC_WORDS + (20_000 * random.pareto(0.6, len(rare))).clip(max=1e15).astype(int)
            texts = joined(words.scatter(topical, coined(numbers)).scatter(rare, coined(tail)), offsets)

            numbers, author = np.arange(size), zipf(size, authors, 20)
            earlier = texts.gather((numbers - random.integers(1, 50, size)).clip(0))
            quote = "> " + earlier.str.split(" ").list.head(_QUOTED).list.join(" ") + "\n\n"
            signature = "\n--\n" + signatures.gather(author)
            texts = quote.set(pl.Series(random.random(size) >= 1 / 8), "") + texts
            texts += signature.set(pl.Series(author % 3 > 0), "")
            posts = pl.DataFrame({"id": numbers + first, "author": author, "topic": topics, "text": texts})
            date = pl.lit(datetime(2020, 1, 1)) + pl.duration(minutes=pl.col("id"))
            posts.with_columns(author=pl.format("user{}", "author"), date=date).write_ndjson(file)
            total += int(texts.str.count_matches(r"\S*\w\S*").sum())
    return total


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name, kind in (("corpus", Path), ("posts", int), ("out", Path)):
        parser.add_argument(name, type=kind)
    options = parser.parse_args()
    print(f"{write_posts(options.corpus, options.posts, options.out):,} words; a seed: {seed_word(20)}")
