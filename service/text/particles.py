"""The particles that Arabic and Korean write as part of a word."""

import re
from collections.abc import Container

_VOWEL_MARKS = re.compile(r"[\u0640\u064b-\u0652\u0670]")
# "And", "so", "with", "as" or "for", then "the". With fewer than three letters after them, they may be no particles.
_ARTICLE = re.compile(r"[وف]?(?:[بك]?ال|لل)(.{3,})")
_BEFORE = ("", "و", "ف", "ب", "ل", "ك", "وب", "ول", "ال", "وال", "بال", "فال", "كال", "لل", "ولل", "وبال")
_AFTER = ("", "ه", "ها", "هم", "هما", "هن", "نا", "كم", "ك", "ا")
"""Possessive pronouns, and the accusative."""
_KOREAN = re.compile(
    r"(.{2,}?)(?:들)?(?:에서|에게|한테|으로|까지|부터|보다|처럼|[에로와과])?(?:[은는이가을를의도만])?",
)


def after_article(word: str) -> str | None:
    """Return what follows the article of an Arabic word, if it plainly has one.

    >>> after_article("والدفتر")
    'دفتر'
    """
    found = _ARTICLE.fullmatch(_VOWEL_MARKS.sub("", word))
    return found[1] if found else None


def arabic_stems(word: str) -> list[str]:
    """Return all that an Arabic word might be without particles, the longest first."""
    bare = _VOWEL_MARKS.sub("", word)
    stems = [
        bare[len(before) : len(bare) - len(after)]
        for before in _BEFORE
        if bare.startswith(before)
        for after in _AFTER
        if bare.endswith(after)
    ]
    # Before a pronoun, the feminine ending is written as a plain "t".
    stems += [f"{stem[:-1]}ة" for stem in stems if stem.endswith("ت") and not bare.endswith(stem)]
    return sorted((stem for stem in stems if len(stem) > 1), key=len, reverse=True)


def arabic_lemma(word: str, nouns: Container[str], listed: str | None) -> str:
    """Take the particles off a word.

    A letter that may be one goes only if the rest is among the `nouns` that the corpus has with the article, or is
    the lemma that a dictionary has `listed`.
    """
    stems = arabic_stems(word)
    attested = (stem for stem in stems if stem in nouns and len(stem) > 2)
    return after_article(word) or next(attested, None) or (listed if listed and listed in stems else word)


def korean_stem(word: str) -> str:
    """Take the particles off what may be a noun.

    >>> korean_stem("서울에서는")
    '서울'
    """
    found = _KOREAN.fullmatch(word)
    return found[1] if found else word
