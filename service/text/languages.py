"""Which language each document is in, and that language's function words."""

import runpy
from collections import Counter
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import polars as pl
import pycld2

_SAMPLE = 600
# CLD2 keeps some codes that ISO 639-1, and so spaCy, has replaced.
_ISO = {"iw": "he", "no": "nb", "zh-Hant": "zh", "jw": "jv"}


def detect(texts: pl.Series) -> list[str | None]:
    """Return each text's ISO 639-1 code, or None where CLD2 is not sure."""
    # CLD2 refuses control and unassigned characters, and addresses only mislead it.
    samples = texts.str.slice(0, _SAMPLE).str.replace_all(r"\S*(?:://|@)\S*|\p{C}", " ")
    answers = (pycld2.detect(sample, isPlainText=True) for sample in samples)
    codes = (found[0][1] if reliable else "un" for reliable, _, found in answers)
    return [None if code == "un" or code.startswith("x") else _ISO.get(code, code) for code in codes]


def settle(detected: list[str | None], *, default: str) -> pl.Series:
    """Give documents of no sure language the corpus's commonest, or `default` if none has any.

    A language without a list of stop words is believed only of 1% of the documents or more: short
    technical texts draw stray guesses of rare languages.
    """
    counts = Counter(code for code in detected if code)
    believed = {code for code, count in counts.items() if code in _stop_lists() or count >= max(3, len(detected) / 100)}
    commonest = min(believed, key=lambda code: (-counts[code], code), default=default)
    return pl.Series("language", [code if code in believed else commonest for code in detected], pl.String)


def function_words(language: str) -> list[str]:
    """Return spaCy's stop words for a language, if it has any."""
    # Importing the list would compile its language's tokeniser, which takes seconds.
    path = _stop_lists().get(language)
    return sorted(runpy.run_path(str(path))["STOP_WORDS"]) if path else []


@cache
def _stop_lists() -> dict[str, Path]:
    folder = Path(str(distribution("spacy").locate_file("spacy/lang")))
    return {path.parent.name: path for path in folder.glob("*/stop_words.py")}
