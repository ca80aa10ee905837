"""Split text into tokens.

Text is cut at white space first. Only the distinct chunks are split further, so the costly patterns run once a type.
Stored classifiers depend on these tokens. A build and a search use `identifiers.tokenise_addresses`.
"""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from termweave.service.compute.arrays import factorise, flatten, take_runs
from termweave.service.text.tokens import Mark, Tokens

# Soft hyphens and zero-width characters inside a word do not end it.
_REST = r"[\p{L}\p{M}\p{N}\u00ad\u200b-\u200d\u2060]*"
RUN = rf"[\p{{L}}\p{{N}}]{_REST}"
EMOJI = r"\p{Extended_Pictographic}"
URL = r"""(?i:[a-z][a-z0-9]{1,9}(?:://|\[:\]//|\[://\])|www\.)[^\s<>"]*[\w/=]"""
EMAIL = r"(?:\w[\w.+%-]*)?@\w[\w-]*(?:\.\w[\w-]*)*"
ABBREVIATION = r"(?:\p{L}\.){2,}\B|(?:Mrs?|Ms|Dr|St|vs)\."
_JOINED = "|".join(
    (
        rf"-\p{{L}}*\p{{N}}{_REST}",  # CVE-2021-44228
        rf"(?:_|\[\.\]){RUN}",  # max_size, example[.]org
        rf"\.[\p{{Ll}}\p{{N}}]{_REST}",  # cmd.exe, 10.0.0.1
        r"\.\p{Lu}{2,}\b",  # ASP.NET
        rf"\$+\p{{L}}{_REST}",  # pa$$word
    )
)
# What would be no word by itself: e-mail, Wi-Fi, al-Qaeda, O'Neill, N'Djamena.
_PREFIX = r"(?:[a-zA-Z]|\p{Lu}\p{Ll}|[ae]l)-|[OMN]['’]"
_NAME = "|".join(
    (
        r"\p{Lu}{2,3}-\p{Lu}{2,4}\b",  # SD-WAN
        # Da'esh and Qur'an, but not "We've", "You're", "It'll" or the French "Qu'il".
        r"(?:[\p{Lu}--Q]\p{Ll}{1,2}|Qa|Qu\p{Ll})['’](?:\p{Ll}{3,}|[\p{Ll}--[lrv]]\p{Ll})\b",
    )
)
TOKEN = "|".join(
    (
        r"\n\s*\n|\n",
        URL,
        EMAIL,
        ABBREVIATION,
        r"(?i:[a-z]+n['’]t\b|['’](?:s|re|ve|ll|d|m)\b)",
        r"\d{1,3}(?:,\d{3})+(?:\.\d+)?\b",
        r"\p{L}(?:\+\+|#)\B",
        rf"(?:{_PREFIX})?(?:{_NAME}|{RUN})(?:{_JOINED})*",
        EMOJI,
        rf"[^\s\p{{L}}\p{{N}}{EMOJI}@]+|@",
    )
)
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
# The same scripts and their punctuation, for Python's patterns, which lack script names.
_UNSPACED_RUN = re.compile(
    r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff\uf900-\ufaff\uff61-\uff9f\U00020000-\U000323af]+"
)


def tokenise(texts: pl.Series, split: Callable[[pl.Series], pl.Series] | None = None) -> Tokens:
    """Return every token of `texts`, punctuation included. `split` is another way to turn chunks into tokens.

    >>> tokens = tokenise(pl.Series(["Patch CVE-2021-44228, it's log4j-based."]))
    >>> tokens.spellings.gather(tokens.ids).to_list()
    ['Patch', 'CVE-2021-44228', ',', 'it', "'s", 'log4j', '-', 'based', '.']
    """
    chunks, chunk_offsets = flatten(texts.str.extract_all(r"\S+|\n\s*\n|\n"))
    types, chunk_ids = factorise(chunks)
    pieces, piece_offsets = flatten(split(types) if split else cut_words(types).str.extract_all(TOKEN))
    spellings, piece_ids = factorise(pieces)
    piece_marks = np.repeat(is_encoded(types).to_numpy() * Mark.NOISE, np.diff(piece_offsets)) | Mark.GLUED
    piece_marks[piece_offsets[:-1][np.diff(piece_offsets) > 0]] -= Mark.GLUED

    taken, offsets = take_runs(piece_offsets, chunk_ids)
    ids, marks, offsets = piece_ids[taken], piece_marks.astype(np.uint8)[taken], offsets[chunk_offsets]
    spaced, glued = (_marks_after(spellings, glued=glued) for glued in (False, True))
    marks[1:] |= np.where(marks[1:] & Mark.GLUED, glued[ids[:-1]], spaced[ids[:-1]])
    marks[offsets[:-1][np.diff(offsets) > 0]] |= np.uint8(Mark.LINE | Mark.PAUSE | Mark.SENTENCE)

    # A line break is no token: the token after it takes its marks.
    breaks = np.flatnonzero(spellings.str.starts_with("\n").to_numpy()[ids])
    inner = breaks[breaks < len(ids) - 1]
    marks[inner + 1] |= marks[inner]
    return Tokens(
        spellings, np.delete(ids, breaks), np.delete(marks, breaks), offsets - np.searchsorted(breaks, offsets)
    )


def cut_words(chunks: pl.Series) -> pl.Series:
    """Put spaces between the words of scripts that are written without them, by ICU's dictionaries."""
    unspaced = chunks.str.contains(UNSPACED).arg_true()
    if len(unspaced):
        chunks = chunks.clone().scatter(unspaced, _cut_words(chunks.gather(unspaced).to_list()))
    return chunks


def _cut_words(chunks: list[str]) -> list[str]:
    from icu4py.breakers import WordBreaker

    return [_UNSPACED_RUN.sub(lambda run: f" {' '.join(WordBreaker(run[0], 'und'))} ", chunk) for chunk in chunks]


def is_encoded(chunks: pl.Series) -> pl.Series:
    """Tell which chunks look like Base64 or uuencoded data, whose scraps would otherwise pass for words."""
    length = chunks.str.len_bytes()
    base64 = chunks.str.contains(r"[A-Za-z0-9+/]{40}") & (chunks.str.count_matches(r"[a-z][A-Z0-9]") * 12 > length)
    symbols = chunks.str.count_matches(r"""[!"#$%&'*+<=>?@\[\\\]^`]""")
    uuencoded = (length >= 20) & (symbols * 12 > length) & ~chunks.str.contains(r"[^!-`]")
    return base64 | uuencoded


def _marks_after(spellings: pl.Series, *, glued: bool) -> np.typing.NDArray[np.uint8]:
    """Return the marks that each spelling gives the next token. Western punctuation only counts before a space."""
    stops, pauses = ("。！？।؟", "，、；：،") if glued else ("。！？।؟.!?…", "，、；：،,;:")
    marks = np.zeros(len(spellings), np.uint8)
    for pattern, mark in (
        (r"^\n", Mark.LINE),
        (r"^\n\s*\n", Mark.PARAGRAPH),
        (rf"^\n\s*\n|^\W*[{stops}]\W*$", Mark.PAUSE | Mark.SENTENCE),
        (rf"^\W*[{pauses}]\W*$", Mark.PAUSE),
    ):
        marks[spellings.str.contains(pattern).to_numpy()] |= np.uint8(mark)
    return marks
