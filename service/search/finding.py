"""Find the terms that are not matched by lemma: exact spellings, wildcards and fuzzy words."""

import re
import unicodedata
from functools import cache

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.compute.arrays import Mask
from termweave.service.search.index import Found, Index
from termweave.service.search.nodes import Exact, Fuzzy, Wildcard
from termweave.service.text.folding import DENSE, LETTER, loosen, search_words
from termweave.service.text.identifiers import refang
from termweave.service.text.spellings import fold
from termweave.service.text.written import written

_AROUND = 8
"""Tokens on either side of one of its words in which a pattern with punctuation must match."""
_END_OF_WORD = rf"(?:^|$|[^{LETTER}])"
# A name may have a subdomain before it, but no further label after it, and a number nothing more on either side.
_ENDS_OF_NAME = (rf"(?:^|[^{LETTER}.-]|(?:^|\D)\.)", rf"(?:-{LETTER}*)*(?:$|[^{LETTER}.@-]|\.{_END_OF_WORD})")


def find(index: Index, term: Exact | Wildcard | Fuzzy) -> Found:
    """Find every match of a term."""
    if isinstance(term, Exact):
        return _exact(index, term.text)
    if isinstance(term, Fuzzy):
        return index.locate_words(_similar(index, term))
    return _wildcard(index, term.pattern)


def no_word(text: str) -> InputError:
    """Make the error for a term that could match nothing."""
    return InputError(f"{text!r} holds no word to search for. Search matches letters, digits and emoji.")


def wildcard_regex(pattern: str, character: str) -> str:
    """Turn a wildcard into one of Polars's regular expressions, given what a `character` may be."""
    signs = {"*": f"{character}*", "?": character}
    return "".join(signs.get(piece) or pl.escape_regex(piece) for piece in re.split(r"([*?])", pattern))


def _exact(index: Index, text: str) -> Found:
    found, wanted = index.locate([text]), unicodedata.normalize("NFC", " ".join(text.split()))
    has_signs = not (wanted[0].isalnum() and wanted[-1].isalnum())
    texts = written(index.tokens, found.starts, found.ends, around=int(has_signs)).str.normalize("NFC")
    before = r"(?<!\w)" if wanted[0].isalnum() else ""
    if "." in wanted and before:  # Not a subdomain either.
        before += r"(?<!\w\.)"
    pattern = re.compile(before + re.escape(wanted) + (r"(?!\w)" if wanted[-1].isalnum() else ""))
    is_spelt = cache(lambda text: bool(pattern.search(text)))
    return found.select(np.fromiter(map(is_spelt, texts), bool, len(texts)))


def _similar(index: Index, term: Fuzzy) -> Mask:
    """Tell which of the lexicon's words are within reach of a word, or are forms of it."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    words, lexicon = search_words(fold(pl.Series([term.word]))).item(), index.lexicon
    if len(words) != 1:
        raise InputError(f"{term.word!r} is not one word of an alphabet, so it cannot be fuzzy. Use * or ? in it.")
    distances = process.cdist(words.to_list(), lexicon.words.to_list(), scorer=OSA.distance, score_cutoff=term.edits)
    is_form = lexicon.keys == lexicon.keys_of(words, pl.Series([term.word]))[0]
    is_similar: Mask = (distances[0] <= term.edits) | is_form
    return is_similar


def _wildcard(index: Index, typed: str) -> Found:
    """Find the pattern's longest word. If there is more to the pattern, match all of it in the text around."""
    folded = loosen(refang(fold(pl.Series([typed]))))
    pattern, pieces = folded.item(), folded.str.extract_all(rf"{DENSE}|[{LETTER}*?]+").item()
    anchor = max(pieces, key=lambda piece: len(re.sub("[*?]", "", piece)), default="")
    if not anchor.strip("*?"):
        raise no_word(typed)
    found = index.locate_words(index.lexicon.words.str.contains(f"^{wildcard_regex(anchor, '.')}$").to_numpy())
    if anchor == pattern:
        return found
    texts = loosen(refang(fold(written(index.tokens, found.starts, found.ends, around=_AROUND))))
    before, after = _ENDS_OF_NAME if "." in pattern else (_END_OF_WORD, _END_OF_WORD)
    is_open = pl.Series([pattern[0], pattern[-1]]).str.contains(f"[{LETTER}*?]")
    whole = (before if is_open[0] else "") + wildcard_regex(pattern, r"[\w.-]") + (after if is_open[1] else "")
    return found.select(texts.str.contains(whole).to_numpy())
