"""Lucene 9's standard analyser and phrase queries, so that their hits can be counted without Java.

The words are those of Unicode's annex 29 as Lucene's StandardTokenizer reads it. The tests compare both with Lucene.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from termweave.service.compute.arrays import Ints, factorise, flatten, index_in, offsets_of, owners

_DOCUMENT_SHIFT = 32
_NOWHERE = np.iinfo(np.int64).max


def _characters(members: str) -> str:
    """Lucene's tables are those of Unicode 12.1. Characters that have changed class since are named one by one."""
    return rf"[[{members}]&&\p{{age=12.1}}]"


_NUMBER_SIGNS = r"\u0600-\u0605\u06dd\u070f\u08e2\U000110bd\U000110cd"
_MARKS = _characters(r"\p{wb=Format}\p{wb=Extend}\p{wb=ZWJ}" + _NUMBER_SIGNS) + "*"


def _marked(members: str) -> str:
    return f"(?:{_characters(members)}{_MARKS})"


_LETTER = _marked(r"\p{wb=ALetter}\p{wb=Hebrew_Letter}--[\u02e5-\u02eb\u055a\u058a\u070f\ua708-\ua716]")
_HEBREW = _marked(r"\p{wb=Hebrew_Letter}")
_DIGIT = _marked(rf"\p{{wb=Numeric}}--[\u19da{_NUMBER_SIGNS}]")
_KATAKANA = _marked(r"\p{wb=Katakana}")
_CONNECTOR = _marked(r"\p{wb=ExtendNumLet}")
_AMID_LETTERS = _marked(r"\p{wb=MidLetter}\p{wb=MidNumLet}'--\u055f")
_AMID_DIGITS = _marked(r"\p{wb=MidNum}\p{wb=MidNumLet}'\ufe10\ufe14")
_SOUTH_EAST_ASIAN = _marked(
    r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tai_Le}\p{New_Tai_Lue}\p{Tai_Tham}\p{Tai_Viet}\p{Ahom}&&"
    r"[\pL\pM\u109e\u109f\u19da-\u19df\u1aa0-\u1aad\uaa77-\uaa79\uaade\uaadf\U0001173a\U0001173b\U0001173f--\u1a7f]"
)
_RUN = (
    rf"""(?:{_KATAKANA}+|(?:{_HEBREW}(?:'{_MARKS}|"{_MARKS}{_HEBREW})"""
    rf"|{_LETTER}(?:{_AMID_LETTERS}{_LETTER})*|{_DIGIT}(?:{_AMID_DIGITS}{_DIGIT})*)+)"
)
_PICTURE = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}][\p{Emoji_Modifier}\ufe0f\U000e0020-\U000e007f]*"
TOKEN = "|".join(
    (
        f"{_CONNECTOR}*{_RUN}(?:{_CONNECTOR}+{_RUN})*{_CONNECTOR}*",
        f"{_SOUTH_EAST_ASIAN}+",
        _marked(r"\p{Han}\p{Hiragana}--\U00016fe2"),
        rf"{_PICTURE}(?:\u200d{_PICTURE})*|\p{{Regional_Indicator}}{{2}}",
    )
)
_LONGEST_TOKEN = 255


def lower(texts: pl.Series) -> pl.Series:
    """Lower each character by itself, as Java does.

    >>> lower(pl.Series(["İSTANBUL ΟΔΟΣ"])).item()
    'istanbul οδοσ'
    """
    return texts.str.replace_many(["İ", "Σ"], ["i", "σ"]).str.to_lowercase()


def analyse(texts: pl.Series) -> pl.Series:
    """Return the tokens of each text.

    >>> analyse(pl.Series(["The victim's e-mail, at Example.org."])).item().to_list()
    ['the', "victim's", 'e', 'mail', 'at', 'example.org']
    """
    # Lucene ends a token at its longest, and reads on from there.
    cut = lower(texts).str.replace_all(rf"[0-9a-z]{{{_LONGEST_TOKEN}}}", "$0 ")
    return cut.str.extract_all(TOKEN)


class Positions:
    """Where some tokens stand in the documents."""

    def __init__(self, tokens: Iterable[str], texts: Iterable[tuple[Ints, pl.Series]]) -> None:
        wanted, _ = factorise(pl.Series(list(tokens), dtype=pl.String))
        found_ids, found_places = [np.empty(0, int)], [np.empty(0, np.int64)]
        for numbers, some in texts:
            may_hold = lower(some).str.contains_any(pl.lit(wanted.to_list(), pl.List(pl.String))).to_numpy()
            words, offsets = flatten(analyse(some.filter(may_hold)))
            ids = index_in(words, wanted)
            at = np.flatnonzero(ids >= 0)
            rows = owners(offsets)[at]
            found_ids.append(ids[at])
            found_places.append((numbers[may_hold][rows].astype(np.int64) << _DOCUMENT_SHIFT) + at - offsets[rows])
        ids, places = np.concatenate(found_ids), np.concatenate(found_places)
        cuts = offsets_of(np.bincount(ids, minlength=len(wanted)))[1:-1]
        self._places = dict(zip(wanted, np.split(places[np.lexsort((places, ids))], cuts), strict=False))

    def documents(self, tokens: Sequence[str], slop: int = 0) -> Ints:
        """Return the documents that a phrase matches.

        It matches where its tokens have different positions that, less their offsets in it, are within `slop`.
        """
        shifted = [self._places[token] - offset for offset, token in enumerate(tokens)]
        starts = np.concatenate(shifted) if slop else min(shifted, key=len)
        taken: dict[str, Ints] = {}
        fits = np.ones(len(starts), bool)
        for offset, token in enumerate(tokens):
            places = self._places[token]
            at = np.searchsorted(places, starts + offset)
            taken[token] = at = np.maximum(at, taken[token] + 1) if token in taken else at
            place = np.append(places, _NOWHERE).take(at, mode="clip")
            fits &= place <= starts + offset + slop
        return np.unique(place[fits] >> _DOCUMENT_SHIFT)
