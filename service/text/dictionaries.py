"""simplemma's dictionaries of about 50 languages. Each is opened when first asked."""

from collections.abc import Callable
from functools import cache

_DICTIONARY_OF = {"bs": "hbs", "hr": "hbs", "sr": "hbs"}


def lemma_of(spelling: str, language: str) -> str | None:
    """Return a word's lemma, or None if it or its language is not known."""
    return _dictionary(language)(spelling)


@cache
def _dictionary(language: str) -> Callable[[str], str | None]:
    from simplemma.strategies import DefaultStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    name, strategy = _DICTIONARY_OF.get(language, language), DefaultStrategy(low_memory=True)
    return lambda spelling: strategy.get_lemma(spelling, name) if name in SUPPORTED_LANGUAGES else None
