"""Map words to keys. Two words match in a search when they have one key: the root of their lemmas."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, factorise, flatten, index_in, search_in
from termweave.service.text.inflections import Inflections
from termweave.service.text.spellings import parts

_STEPS = 3


@dataclass(frozen=True)
class Lexicon:
    """The words that search knows."""

    words: pl.Series
    """Sorted: the words of the corpus, and their lemmas."""
    keys: Ints
    inflections: Callable[[], Inflections]
    """Loads the word lists, which only a word outside the corpus needs."""

    def keys_of(self, words: pl.Series) -> Ints:
        """Return the key of each folded word, or -1 if no form of it is in the corpus."""
        found = self._find(words)
        missing = np.flatnonzero(found < 0)
        if len(missing):
            found[missing] = self._find(pl.Series([self.inflections().guess(word) for word in words.gather(missing)]))
        return found

    def _find(self, words: pl.Series) -> Ints:
        found = search_in(words, self.words)
        found[found >= 0] = self.keys[found[found >= 0]]
        return found


def make_lexicon(forms: pl.DataFrame, lemmas: Mapping[str, str], inflections: Inflections) -> Lexicon:
    """Give every word of `forms` a key. A word's lemma is the one in `lemmas`, or else a guess."""
    pending = set(flatten(parts(pl.concat([forms["word"], forms["lemma"].rename("word")]).unique()))[0])
    steps: dict[str, str] = {}
    while pending:
        steps |= {word: lemmas.get(word) or inflections.guess(word) for word in pending}
        pending = {steps[word] for word in pending} - steps.keys()
    table = pl.DataFrame(
        {"word": list(steps), "lemma": list(steps.values())}, schema={"word": pl.String, "lemma": pl.String}
    ).sort("word")
    step = index_in(table["lemma"], table["word"])
    root = step
    for _ in range(_STEPS):  # "buildings" to "building" to "build"
        root = step[root]
    # Two words can be each other's lemma.
    _, keys = factorise(table["word"].gather(np.minimum(root, step[root])))
    return Lexicon(table["word"], keys, lambda: inflections)
