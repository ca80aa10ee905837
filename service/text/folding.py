"""The words that search sees, without the differences that it ignores.

`spellings.fold` keeps a word readable, for terms and for stored classifiers. What is made here is only compared.
"""

import unicodedata
from collections.abc import Callable
from functools import cache

import polars as pl

from termweave.service.text.identifiers import refang
from termweave.service.text.tokenise import EMOJI

DENSE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]"
"""Scripts that attach particles and join compounds without a space. Search takes each character for a word."""
LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{DENSE}]"
"""What a word of any other script is made of."""
_FLAG = r"[\U0001f1e6-\U0001f1ff]{2}|[\U000e0020-\U000e007f]+"
_WORD = rf"{DENSE}|[\p{{L}}--{DENSE}](?:\+\+|#)\B|[{LETTER}--\p{{M}}]{LETTER}*(?:'t\b)?|{EMOJI}|{_FLAG}"
_ASCII_WORD = r"[a-z](?:\+\+|#)\B|[a-z0-9]+(?:'t\b)?"

# Elsewhere a mark is a vowel or makes another letter: in Indic scripts, Thai, kana, and Cyrillic й, ї and ў.
_ACCENTS = r"([\p{Latin}\p{Greek}0-9])\p{M}+|(е)\u0308|(\p{Cyrillic})[\u0300\u0301]"
_OPTIONAL = r"[[\u0591-\u05c7\u0610-\u06ed\u08d3-\u08ff]&&\p{M}]|[\u0640\u200c\p{Variation_Selector}]"
_SAME = {
    **dict.fromkeys("ʼʻʹ‘′", "'"),
    # Letters whose stroke or ligature Unicode does not decompose, and the Turkish dotless i.
    "ı": "i",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ð": "d",
    "ħ": "h",
    "æ": "ae",
    "œ": "oe",
    # Arabic and Persian keyboards differ, and writers leave off the dots of a last letter.
    "ٱ": "ا",
    "ی": "ي",
    "ى": "ي",
    "ک": "ك",
    "ة": "ه",
    "ە": "ه",
}


def loosen(words: pl.Series) -> pl.Series:
    """Remove accents, optional marks and the rest of case from `fold`ed words, by Unicode's case folding and NFD.

    >>> loosen(pl.Series(["bogotá", "straße", "ışık", "ёлка", "мой"])).to_list()
    ['bogota', 'strasse', 'isik', 'елка', 'мой']
    """
    return _outside_ascii(words, _loosen)


def search_words(words: pl.Series) -> pl.Series:
    """Split `fold`ed tokens into the words that search sees, so that `example` is found inside a URL.

    >>> search_words(pl.Series(["hxxp://café[.]example", "冰箱"])).to_list()
    [['http', 'cafe', 'example'], ['冰', '箱']]
    """
    loose = loosen(refang(words))
    is_ascii = loose.str.len_bytes() == loose.str.len_chars()
    if is_ascii.all():  # The pattern for all scripts takes longer to compile than a search takes to run.
        return loose.str.extract_all(_ASCII_WORD)
    return loose.str.extract_all(_WORD)


def _outside_ascii(words: pl.Series, change: Callable[[pl.Series], pl.Series]) -> pl.Series:
    rows = (words.str.len_bytes() != words.str.len_chars()).arg_true()
    return words.clone().scatter(rows, change(words.gather(rows))) if len(rows) else words


def _loosen(words: pl.Series) -> pl.Series:
    caseless = pl.Series([word.casefold() for word in words], dtype=pl.String)
    bare = caseless.str.normalize("NFD").str.replace_all(_ACCENTS, "${1}${2}${3}").str.replace_all(_OPTIONAL, "")
    return bare.str.normalize("NFC").str.replace_many(_SAME | _digits())


@cache
def _digits() -> dict[str, str]:
    """Return the ASCII digit for each of another script. All those in common use lie between Arabic and Khmer."""
    return {digit: str(unicodedata.decimal(digit)) for digit in map(chr, range(0x660, 0x17F0)) if digit.isdecimal()}
