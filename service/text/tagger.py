"""The tasks that need spaCy. They run in the workers, and import it there."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from termweave.loaders.errors import InputError
from termweave.service.arrays import Ints
from termweave.service.text.inflections import Inflections

if TYPE_CHECKING:
    from spacy.language import Language

_BATCH_TOKENS = 1_500


@dataclass(frozen=True)
class Grammar:
    """What a pipeline knows without seeing text."""

    language: str
    inflections: Inflections


@dataclass(frozen=True)
class Passages:
    """Runs of tokens to tag, each by itself."""

    words: list[str]
    spaces: list[bool]
    offsets: list[int]
    wanted: Ints
    """The tokens whose tags are asked for. The rest are their context."""


def grammar(model: str) -> Grammar:
    """Describe a pipeline."""
    nlp = _load(model)
    index, irregular = _table(nlp, "lemma_index"), _table(nlp, "lemma_exc")
    if nlp.lang != "en" or not index:
        return Grammar(str(nlp.lang), Inflections())
    inflections = Inflections(
        nouns=frozenset(index["noun"]),
        verbs=frozenset(index["verb"]),
        others=frozenset([*index["adj"], *index["adv"]]),
        irregular={word: lemmas[0] for pos in ("verb", "noun") for word, lemmas in irregular[pos].items()},
    )
    return Grammar("en", inflections)


def tag(model: str, passages: Passages) -> pl.DataFrame:
    """Return the `pos` and `lemma` of each wanted token."""
    from spacy.pipeline import AttributeRuler, Lemmatizer
    from spacy.tokens import Doc

    nlp = _load(model)
    # Rules look at one token, and cost as much as the network, so they are spared the context.
    rules = [name for name, pipe in nlp.pipeline if isinstance(pipe, AttributeRuler | Lemmatizer)]
    bounds = list(pairwise(passages.offsets))
    docs = (Doc(nlp.vocab, words=passages.words[a:b], spaces=passages.spaces[a:b]) for a, b in bounds)
    batch = max(1, _BATCH_TOKENS * len(bounds) // len(passages.words))
    fields: list[int | str] = ["TAG", "POS", "MORPH", "LEMMA"]
    with threadpool_limits(1):  # Sums split over threads round differently, which can flip a tag.
        tags: Any = np.concatenate([doc.to_array(fields) for doc in nlp.pipe(docs, batch_size=batch, disable=rules)])
    wanted = Doc(nlp.vocab, words=[passages.words[at] for at in passages.wanted])
    wanted.from_array(fields, tags[passages.wanted])
    for name in rules:
        wanted = nlp.get_pipe(name)(wanted)
    columns = {"pos": [token.pos_ for token in wanted], "lemma": [token.lemma_ or token.text for token in wanted]}
    return pl.DataFrame(columns, schema={"pos": pl.String, "lemma": pl.String})


@cache
def _load(model: str) -> "Language":
    import spacy
    from thinc.api import use_ops

    # NumPy's matrix product is twice as fast as the one that Thinc ships.
    with use_ops("numpy", use_blis=False):
        try:
            nlp = spacy.load(model, exclude=["parser", "ner", "senter"])
        except (OSError, ValueError, ImportError, AttributeError) as error:
            raise InputError(f"spaCy cannot load {model}: {error}") from error
    if not {"tagger", "morphologizer", "attribute_ruler"} & set(nlp.pipe_names):
        raise InputError(f"The spaCy pipeline {model} does not tag parts of speech. Give --spacy-model one that does.")
    # The lemmatiser looks words up in these lists, one by one.
    index = _table(nlp, "lemma_index")
    for pos, lemmas in list(index.items()):
        index[pos] = frozenset(lemmas)
    return nlp


def _table(nlp: "Language", name: str) -> Any:
    lookups = getattr(dict(nlp.pipeline).get("lemmatizer"), "lookups", None)
    return {} if lookups is None else lookups.get_table(name, {})
