"""The settings of a build. With the documents, they decide every result."""

from dataclasses import dataclass
from typing import Literal, get_args

from termweave.loaders.errors import InputError

Scope = Literal["window", "sentence", "document"]
Tagging = Literal["sample", "token"]

ENGLISH_MODEL = "en_core_web_sm"
AUTO_ENCODER, NO_ENCODER = "auto", "none"
PARTS_OF_SPEECH = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How documents become terms, edges and vectors."""

    scope: Scope = "window"
    window: int = 5
    """Terms co-occur when they stand fewer than this many positions apart."""
    min_documents: int = 0
    """A term occurs in at least this many documents; 0 chooses 1 to 5 by the size of the corpus."""
    tagging: Tagging = "sample"
    pos: tuple[str, ...] = ("NOUN", "PROPN")
    spacy_model: str = ENGLISH_MODEL
    """An installed spaCy pipeline, or the folder of one."""
    stop_words: tuple[str, ...] = ()
    """Words and phrases to leave out. `!word` lets a built-in stop word back in."""
    phrases: bool = True
    count_repeats: bool = False
    """Count a passage in each document that repeats it, not only in the first."""
    dimensions: int = 100
    epochs: int = 0
    """Passes of Word2Vec; 0 chooses by the size of the corpus."""
    encoder: str = AUTO_ENCODER
    """A Hugging Face model or its folder, "none", or "auto" to choose by the corpus's language."""

    def __post_init__(self) -> None:
        for name, allowed in (("scope", get_args(Scope)), ("tagging", get_args(Tagging))):
            require_choice(name, getattr(self, name), allowed)
        for name, least in (("window", 2), ("min_documents", 0), ("dimensions", 2), ("epochs", 0)):
            require_at_least(name, getattr(self, name), least)
        for name in ("pos", "stop_words"):
            if isinstance(getattr(self, name), str):
                raise InputError(f"{name} takes a list of strings, not one string.")
        object.__setattr__(self, "pos", tuple(sorted({tag.strip().upper() for tag in self.pos})))
        object.__setattr__(self, "stop_words", tuple(sorted({line.strip() for line in self.stop_words} - {""})))
        for tag in self.pos or ("",):
            require_choice("pos", tag, PARTS_OF_SPEECH)

    def least_documents(self, documents: int) -> int:
        """Return `min_documents`, chosen for a corpus of this size if it is 0."""
        return self.min_documents or 1 + sum(documents >= size for size in (100, 1_000, 3_000, 10_000))


def require_choice(name: str, value: object, allowed: tuple[str, ...]) -> None:
    """Refuse an option that is not one of `allowed`."""
    if value not in allowed:
        raise InputError(f"--{name.replace('_', '-')} is one of {', '.join(allowed)}; not {value!r}.")


def require_at_least(name: str, value: float, least: float) -> None:
    """Refuse an option that is too small."""
    if not value >= least:
        raise InputError(f"--{name.replace('_', '-')} must be at least {least}, not {value}.")
