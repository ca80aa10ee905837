"""Lemmas for the languages that the spaCy pipeline does not read, from simplemma's dictionaries."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np
import polars as pl

from termweave.service.compute.arrays import factorise, take_runs
from termweave.service.text import particles
from termweave.service.text.dictionaries import lemma_of
from termweave.service.text.languages import function_words
from termweave.service.text.readings import Readings
from termweave.service.text.spellings import Kind, fold

# A text too short for CLD2 takes the corpus's language. Its words then go by their script, to the first one here.
_SCRIPTS = {
    "Arabic": ("ar", "fa", "ur", "ps", "ku", "sd", "ug"),
    "Cyrillic": ("ru", "uk", "bg", "sr", "mk", "be", "kk", "ky", "tg", "mn", "tt", "ba", "uz"),
    "Greek": ("el",),
    "Hangul": ("ko",),
    "Hebrew": ("he", "yi"),
}
_ENOUGH_USES, _ENOUGH_SHARE = 2_000, 0.001
"""A language needs this many of the corpus's words, or this share. Less is a stray guess, not worth a dictionary."""
_SHARED_USES, _SHARED_SHARE = 3, 0.05
"""A word is shared if other languages have this many of its uses, or this share."""

Task = tuple[str, list[str]]
"""A language, and spellings."""


def lemmatise(
    readings: Readings, languages: pl.Series, home: str, run: Callable[[list[Task]], Iterable[list[str | None]]]
) -> Readings:
    """Give each word that stands mostly outside the `home` language a lemma in the language that uses it most.

    The words of one lemma make one term. It is written as the lemma if the corpus has that, or else as the commonest.
    """
    words = _foreign_words(readings, languages, home)
    if words.is_empty():
        return readings
    groups = words.partition_by("language")
    found = run([(group["language"][0], group["spelling"].to_list()) for group in groups])
    words = pl.concat(_with_lemmas(group, lemmas) for group, lemmas in zip(groups, found, strict=True))
    lemma, known = pl.col("lemma"), readings.forms["word"].implode()
    is_real = lemma.is_in(known) | ((pl.col("language") == "ko") & (pl.len().over(lemma) > 1))
    words = words.with_columns(term=pl.when(is_real).then(lemma).otherwise(pl.col("word").first().over(lemma)))
    term = pl.col("word").replace_strict(words["word"], words["term"], default=lemma, return_dtype=pl.String)
    is_content = ~pl.col("word").is_in(words.filter("is_function")["word"].implode())
    # A lemma that the corpus lacks is its own, whatever an English guess would make of its ending.
    unseen = {text: text for text in words.filter(~lemma.is_in(known))["lemma"]}
    return replace(
        readings,
        forms=readings.forms.with_columns(pl.col("wanted", "modifier", "content") & is_content, lemma=term),
        lemmas=readings.lemmas | unseen | dict(words.select("word", "lemma").iter_rows()),
        languages=dict(words.select("word", "language").iter_rows()),
    )


def look_up(task: Task) -> list[str | None]:
    """Return the lemma of each spelling, or None if it is not known."""
    language, spellings = task
    if language == "ko":
        return [particles.korean_stem(spelling) for spelling in spellings]
    listed = [lemma_of(spelling, language) for spelling in spellings]
    if language != "ar":
        return listed
    nouns = set(filter(None, map(particles.after_article, spellings)))
    return [particles.arabic_lemma(word, nouns, lemma) for word, lemma in zip(spellings, listed, strict=True)]


def _with_lemmas(words: pl.DataFrame, lemmas: list[str | None]) -> pl.DataFrame:
    """Give the words of one language their `lemma`, and tell which are unlisted forms of a function word."""
    word, lemma = pl.col("word"), pl.col("lemma")
    stops = fold(pl.Series(function_words(words["language"][0]), dtype=pl.String)).implode()
    words = words.with_columns(lemma=fold(pl.Series(lemmas, dtype=pl.String)))
    # Or the German "war" would make the English one a form of "sein", and an Arabic pronoun would lose its article.
    stays = word.is_in(stops) & (pl.col("is_shared") | (pl.col("language") == "ar"))
    words = words.with_columns(lemma=pl.when(stays).then(word).otherwise(lemma)).drop_nulls("lemma")
    return words.with_columns(is_function=lemma.is_in(stops) & ~word.is_in(stops))


def _foreign_words(readings: Readings, languages: pl.Series, home: str) -> pl.DataFrame:
    """Return each such `word`, commonest first, with its `language`, `spelling` there, and `is_shared`."""
    tokens, counts = readings.tokens, readings.tokens.counts()
    forms = readings.forms.select("spelling", "word", "kind")
    names, language_of = factorise(languages)
    at_home, tables = counts.copy(), []
    for number, name in enumerate(names):
        if name != home:
            positions, _ = take_runs(tokens.offsets, np.flatnonzero(language_of == number))
            ids, uses = np.unique(tokens.ids[positions], return_counts=True)
            at_home[ids] -= uses
            tables.append(forms[ids].with_columns(language=pl.lit(name), uses=uses))
    word, language = pl.col("word"), pl.col("language")
    abroad = pl.concat([forms["word"].clear(), *(table["word"] for table in tables)])
    is_doubtful = word.is_in(abroad.implode()) | (word.str.len_bytes() != word.str.len_chars())
    tables.append(forms.with_columns(language=pl.lit(home), uses=at_home).filter(is_doubtful))
    table = pl.concat(tables).filter(pl.col("kind") == Kind.WORD, pl.col("uses") > 0)
    for script, written_in_it in _SCRIPTS.items():
        is_misplaced = word.str.contains(rf"^\p{{{script}}}") & ~language.is_in(written_in_it)
        table = table.with_columns(language=pl.when(is_misplaced).then(pl.lit(written_in_it[0])).otherwise(language))
    total = pl.col("uses").sum()
    table = table.filter((language == home) | (total.over(language) >= min(_ENOUGH_USES, _ENOUGH_SHARE * counts.sum())))
    table = table.with_columns(there=total.over(word, language), at_home=language == home)
    elsewhere = total.over(word) - pl.col("there")
    table = table.with_columns(is_shared=elsewhere >= (_SHARED_SHARE * total.over(word)).clip(upper_bound=_SHARED_USES))
    ranked = table.sort("there", "at_home", "uses", "language", "spelling", descending=True)
    chosen = ranked.unique("word", keep="first", maintain_order=True).filter(~pl.col("at_home"))
    return chosen.select("word", "language", "is_shared", pl.col("spelling").str.normalize("NFKC"))
