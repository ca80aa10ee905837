"""Map words to keys. Two words match in a search when they have one key: the root of their lemmas."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, search_in
from termweave.service.text.dictionaries import lemma_of
from termweave.service.text.folding import loosen
from termweave.service.text.inflections import Inflections
from termweave.service.text.particles import arabic_stems
from termweave.service.text.spellings import fold

BEGINNING = 3
"""Letters. A dictionary is slow to open, so it is asked only about a word that begins as one of its language does."""


@dataclass(frozen=True)
class Lexicon:
    """The words that search knows."""

    words: pl.Series
    """Sorted: the `search_words` of the corpus, and their lemmas."""
    keys: Ints
    inflections: Callable[[], Inflections]
    """Loads the word lists, which only a word outside the corpus needs."""
    beginnings: Callable[[], pl.DataFrame]
    """Loads each `beginning` of the words that have a dictionary's lemma, with their `language`. Likewise."""

    def keys_of(self, words: pl.Series, spellings: pl.Series) -> Ints:
        """Return the key of each word, or -1 if no form of it is in the corpus. `spellings` are the words' tokens."""
        found = self._find(words)
        missing = np.flatnonzero(found < 0)
        if len(missing):
            found[missing] = self._find(pl.Series([self.inflections().guess(word) for word in words.gather(missing)]))
        for at in np.flatnonzero(found < 0).tolist():
            if lemmas := list(self._lemmas(words[at], spellings[at])):
                keys = self._find(loosen(fold(pl.Series(lemmas))))
                found[at] = keys[np.argmax(keys >= 0)]
        return found

    def _lemmas(self, word: str, spelling: str) -> Iterator[str]:
        """Yield what a word might be a form of, in the corpus's other languages."""
        if "\u0621" <= word[0] <= "\u064a":
            yield from arabic_stems(spelling)
        beginnings = self.beginnings()
        for language in beginnings["language"].filter(beginnings["beginning"] == word[:BEGINNING]):
            # Search ignores case, but a German dictionary does not.
            for form in dict.fromkeys([spelling.capitalize(), spelling]) if language == "de" else [spelling]:
                if lemma := lemma_of(form, language):
                    yield lemma

    def _find(self, words: pl.Series) -> Ints:
        found = search_in(words, self.words)
        found[found >= 0] = self.keys[found[found >= 0]]
        return found
