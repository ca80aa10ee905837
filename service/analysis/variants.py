"""Other spellings of a term that the corpus holds."""

import re
from functools import cache

import numpy as np
import polars as pl

from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Floats, Mask, Matrix
from termweave.service.compute.linear import unit
from termweave.service.text.spellings import fold
from termweave.service.vectors.space import GRAPH

LEAST_CONTEXT = 0.25
"""The cosine between the passages of a misspelling and those of the term."""
_DIGITS = {"a": "4@", "b": "8", "e": "3", "g": "96", "i": "1l", "l": "1i", "o": "0", "s": "5$z", "t": "7", "z": "2"}
_COLUMNS = pl.Schema({"variant": pl.String, "kind": pl.String, "documents": pl.Int64})


def variants(build: Build, term: str, excluded: Mask | None = None) -> pl.DataFrame:
    """Return the variants that `search` does not find for `term`, commonest first. A phrase varies in one word."""
    words = fold(pl.Series([term])).item().split()
    found = {
        " ".join([*words[:at], variant, *words[at + 1 :]]): kind
        for at, word in enumerate(words)
        for variant, kind in _of_word(build, word).items()
    }
    texts = [term, *found]
    postings, signatures = build.index.count(texts), build.index.signatures(texts)
    contexts = _contexts(build, build.passage_counts(texts))
    counts = np.diff(postings.indptr) if excluded is None else (postings > 0) @ (~excluded).astype(int)
    rows = [
        (text, found[text], int(counts[at]))
        for at, text in enumerate(found, 1)
        if counts[at] and signatures[at] != signatures[0]
        if found[text] != "misspelling" or (contexts[at] @ contexts[0] >= LEAST_CONTEXT and counts[at] <= counts[0])
    ]
    return pl.DataFrame(rows, _COLUMNS, orient="row").sort("documents", "variant", descending=[True, False])


def _of_word(build: Build, word: str) -> dict[str, str]:
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    found: dict[str, str] = {}
    if word.isalpha() and len(word) >= 5:  # A step from a short word, or from an identifier, is another one.
        reach, dictionary = 1 + (len(word) >= 10), build.index.lexicon.inflections()
        near = _of_lengths(build, len(word) - reach, len(word) + reach).to_list()
        for text, _, _ in process.extract(word, near, scorer=OSA.distance, score_cutoff=reach, limit=None):
            if text.isalpha() and dictionary.guess(text) not in dictionary:
                found[text] = "misspelling"
    pattern = "".join(map(disguises, word))
    spellings = _of_lengths(build, len(word), len(word) + 1)
    for text in spellings.filter(spellings.str.contains(f"^{pattern}[s5$z]?$")):
        if not text.isascii():
            found[text] = "look-alike characters"
        elif not text.isalpha() and re.search("[a-z]", text) and (len(word) >= 4 or not word.isalpha()):
            found[text] = "digits for letters"
    return found


def disguises(letter: str) -> str:
    """Return a pattern for a character and all that may be written to look like it."""
    return f"[{pl.escape_regex(letter + _DIGITS.get(letter, '') + _look_alikes(letter))}]"


def _of_lengths(build: Build, least: int, most: int) -> pl.Series:
    groups = (words for length, words in build.words_by_length.items() if least <= length <= most)
    return pl.concat([pl.Series(dtype=pl.String), *groups])


@cache
def _look_alikes(letter: str) -> str:
    """Return the letters of other scripts that Unicode lists as confusable with either case of this one."""
    from confusable_homoglyphs.confusables import confusables_data

    glyphs = (
        entry["c"].strip("\u200e").lower()
        for case in (letter, letter.upper())
        for entry in confusables_data.get(case, ())
    )
    return "".join(sorted({glyph for glyph in glyphs if len(glyph) == 1 and glyph.isalpha() and not glyph.isascii()}))


def _contexts(build: Build, postings: Matrix) -> Floats:
    """Return, for each row, the direction of its passages less that of the corpus."""
    positions = build.space.views[GRAPH]
    mean = positions[:: 1 + len(positions) // 5_000].mean(axis=0, dtype=np.float32)
    rows = np.split(postings.indices, postings.indptr[1:-1])
    return unit(np.array([(positions[passages] - mean).sum(axis=0) for passages in rows]))
