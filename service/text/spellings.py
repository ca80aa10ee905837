"""What can be told of a token from its spelling alone."""

from enum import IntEnum

import polars as pl

from termweave.service.text.defanging import DEFANGED_AT, DEFANGED_DOT
from termweave.service.text.tokenise import ABBREVIATION, EMAIL, EMOJI, RUN, UNSPACED, URL

LONGEST_TERM = 40

_DOMAIN = r"\.(?:com|org|net|edu|gov|mil|int|info|biz|io|co|me|ly|xyz|top|onion|i2p|uk|de|fr|ru|cn|ca|au|nl|eu|us|jp)$"
_QUANTITY = (
    r"^\d[\d.,]*(?:st|nd|rd|th|s|am|pm|k|m|bn|x|[kmgt]i?b|[kmg]?hz|[kmg]?bps|[mk]g|[mck]m|ml|ms|oz|lbs?|ft|mph|px|h)$"
    r"|^[\d.]+(?:[-x][\d.]+)+\p{L}*$|^(?:mid|pre|post)-\d"
)


class Kind(IntEnum):
    """Only words and identifiers can become terms. All but symbols can be searched for."""

    SYMBOL = 0
    WORD = 1
    IDENTIFIER = 2
    NUMBER = 3
    ADDRESS = 4
    RANDOM = 5


def fold(spellings: pl.Series) -> pl.Series:
    """Remove the differences that make no other term: case, Unicode form and invisible characters."""
    visible = spellings.str.replace_all(r"[\u00ad\u200b\u200d\u2060]", "")
    return visible.str.normalize("NFKC").str.to_lowercase().str.replace_all("’", "'", literal=True)


def parts(words: pl.Series) -> pl.Series:
    """Split folded tokens into the words that classifiers see. Stored ones depend on this, and on `fold`."""
    return words.str.extract_all(rf"\p{{L}}(?:\+\+|#)\B|{RUN}(?:'t\b)?|{EMOJI}")


def classify(spellings: pl.Series) -> pl.DataFrame:
    """Return each `spelling` with its folded `word` and its `kind`."""
    spelling, word = pl.col("spelling"), pl.col("word")
    random = (
        (word.str.len_chars() > LONGEST_TERM)
        | (word.str.contains(r"[0-9a-f]{12}") & word.str.contains(r"\d"))
        | word.str.contains(r"(?:[a-z]+\d+){3}[a-z]|(?:\d+[a-z]+){3}\d|^[bcdfghjklmnpqrstvwxz]{8,}$")
        | (spelling.str.count_matches(r"[a-z][A-Z0-9]") * 4 > spelling.str.len_chars().clip(lower_bound=8))
        | (word.str.contains(r"^[a-z0-9]{24,}$") & word.str.contains(r"\d"))
    )
    kind = (
        pl.when(~word.str.contains(r"[\p{L}\p{N}]") | word.str.starts_with("'"))
        .then(Kind.SYMBOL)
        .when(word.str.contains(rf"^(?:{URL}|{EMAIL})$|{DEFANGED_DOT}|{DEFANGED_AT}|{_DOMAIN}"))
        .then(Kind.ADDRESS)
        .when(~word.str.contains(r"\p{L}") | word.str.contains(_QUANTITY))
        .then(Kind.NUMBER)
        .when(random)
        .then(Kind.RANDOM)
        .when(word.str.contains(r"[\p{N}_.+#]") & ~spelling.str.contains(rf"^(?:{ABBREVIATION})$"))
        .then(Kind.IDENTIFIER)
        .otherwise(Kind.WORD)
    )
    return pl.DataFrame({"spelling": spellings, "word": fold(spellings)}).with_columns(kind=kind.cast(pl.UInt8))


def long_enough(spellings: pl.Series) -> pl.Series:
    """Tell which spellings are long enough for a term: three letters, or two of an acronym or of a dense script."""
    dense = rf"^(?:[\p{{Lu}}\p{{N}}]|{UNSPACED}|\p{{Hangul}}){{2}}$|^\p{{L}}[\p{{N}}#]$"
    return (spellings.str.len_chars() >= 3) | spellings.str.contains(dense)
