"""Map words to keys. Two words match in a search when they have one key: the root of their lemmas."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, factorise, flatten, index_in, search_in
from termweave.service.text.folding import loosen, search_words
from termweave.service.text.inflections import Inflections
from termweave.service.text.lemmas import lemma_of
from termweave.service.text.particles import arabic_stems
from termweave.service.text.readings import Readings
from termweave.service.text.spellings import fold

_STEPS = 3
_BEGINNING = 3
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
        for language in beginnings["language"].filter(beginnings["beginning"] == word[:_BEGINNING]):
            # Search ignores case, but a German dictionary does not.
            for form in dict.fromkeys([spelling.capitalize(), spelling]) if language == "de" else [spelling]:
                if lemma := lemma_of(form, language):
                    yield lemma

    def _find(self, words: pl.Series) -> Ints:
        found = search_in(words, self.words)
        found[found >= 0] = self.keys[found[found >= 0]]
        return found


def make_lexicon(words: pl.Series, readings: Readings, inflections: Inflections) -> Lexicon:
    """Give a key to each of `words`, and to their lemmas. A word's lemma is the one read, or else a guess."""
    forms, lemmas = readings.forms, _loose_lemmas(readings)
    changed = forms["lemma"].filter(forms["lemma"] != forms["word"]).unique()
    pending = {*words.unique(), *flatten(search_words(changed))[0]}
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
    foreign = pl.DataFrame(list(readings.languages.items()), {"word": pl.String, "language": pl.String}, orient="row")
    beginnings = foreign.select("language", beginning=loosen(foreign["word"]).str.head(_BEGINNING))
    beginnings = beginnings.filter(~pl.col("language").is_in(["ar", "ko"])).unique().sort("beginning", "language")
    return Lexicon(table["word"], keys, lambda: inflections, lambda: beginnings)


def _loose_lemmas(readings: Readings) -> dict[str, str]:
    """Return the lemmas as search sees them. Of words that differ only in accents, the commonest decides."""
    schema = {"word": pl.String, "lemma": pl.String}
    lemmas = pl.DataFrame(list(readings.lemmas.items()), schema, orient="row")
    counts = readings.forms.select("word", uses=readings.tokens.counts()).group_by("word").sum()
    words = counts.join(lemmas, on="word", how="full", coalesce=True)
    words = words.with_columns(loose=loosen(words["word"]))
    words = words.filter(pl.col("lemma").is_not_null().any().over("loose"))
    chosen = words.sort("uses", "word", descending=True, nulls_last=True).unique("loose", keep="first")
    chosen = chosen.drop_nulls("lemma")
    return dict(zip(chosen["loose"], loosen(chosen["lemma"]), strict=True))
