"""The tasks that need spaCy. They run in the workers, and import it there."""

import hashlib
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.compute.arrays import Floats, Ints
from termweave.service.compute.memo import per_owner
from termweave.service.text import receptive_field
from termweave.service.text.inflections import Inflections
from termweave.service.text.pipeline import locate

if TYPE_CHECKING:
    from spacy.language import Language

TAGS = pl.Schema({"pos": pl.String, "lemma": pl.String})
_BATCH_TOKENS = 1_500
_REMEMBERED = 100_000
_FIELDS: list[int | str] = ["TAG", "POS", "MORPH", "LEMMA"]


@dataclass(frozen=True)
class Grammar:
    """What a pipeline knows without seeing text."""

    language: str
    inflections: Inflections
    checksum: str
    """Of the pipeline's files."""


@dataclass(frozen=True)
class Passages:
    """Runs of tokens to tag, each by itself."""

    words: list[str]
    spaces: list[bool]
    offsets: Ints
    wanted: Ints
    """The tokens whose tags are asked for. The rest are their context."""


def grammar(model: str) -> Grammar:
    """Describe a pipeline."""
    checksum = checksum_of(model)
    nlp = _load(model, checksum)
    index, irregular = _table(nlp, "lemma_index"), _table(nlp, "lemma_exc")
    if nlp.lang != "en" or not index:
        return Grammar(str(nlp.lang), Inflections(), checksum)
    inflections = Inflections(
        nouns=frozenset(index["noun"]),
        verbs=frozenset(index["verb"]),
        others=frozenset([*index["adj"], *index["adv"]]),
        irregular={word: lemmas[0] for pos in ("verb", "noun") for word, lemmas in irregular[pos].items()},
    )
    return Grammar("en", inflections, checksum)


def tag(model: str, checksum: str, passages: Passages) -> pl.DataFrame:
    """Return the `pos` and `lemma` of each wanted token. They do not depend on the other passages."""
    from spacy.pipeline import AttributeRuler, Lemmatizer
    from spacy.tokens import Doc

    nlp = _load(model, checksum)
    # Rules look at one token, and cost as much as the network, so they are spared the context.
    rules = [name for name, pipe in nlp.pipeline if isinstance(pipe, AttributeRuler | Lemmatizer)]
    networks = [name for name in nlp.pipe_names if name not in rules]
    words = [passages.words[at] for at in passages.wanted]
    if len(passages.words) > 3 * len(words) and receptive_field.fits(nlp, networks):
        wanted = Doc(nlp.vocab, words=words)
        wanted.tensor = receptive_field.encode(nlp, **vars(passages))  # type: ignore[assignment]
        for name in networks[1:]:
            wanted = nlp.get_pipe(name)(wanted)
        tags: Any = wanted.to_array(_FIELDS)
    else:
        bounds = list(pairwise(passages.offsets.tolist()))
        docs = (Doc(nlp.vocab, words=passages.words[a:b], spaces=passages.spaces[a:b]) for a, b in bounds)
        batch = max(1, _BATCH_TOKENS * len(bounds) // len(passages.words))
        tagged = nlp.pipe(docs, batch_size=batch, disable=rules)
        tags = np.concatenate([doc.to_array(_FIELDS) for doc in tagged])[passages.wanted]
    return pl.DataFrame(_by_rules(nlp, rules, words, tags), TAGS, orient="row")


def _by_rules(nlp: "Language", rules: list[str], words: list[str], tags: Any) -> list[tuple[str, str]]:
    """Return the `pos` and `lemma` that the rules make of each word and its tags. Each pair is worked out once."""
    from spacy.tokens import Doc

    known = _ruled(nlp)
    if len(known) > _REMEMBERED:  # The commonest pairs are among these. Further ones are not kept.
        known = dict(known)
    keys = list(zip(words, map(tuple, tags.tolist()), strict=True))
    new = {key: row for row, key in enumerate(keys) if key not in known}
    if new:
        doc = Doc(nlp.vocab, words=[word for word, _ in new]).from_array(_FIELDS, tags[list(new.values())])
        for name in rules:
            doc = nlp.get_pipe(name)(doc)
        known.update(zip(new, ((token.pos_, token.lemma_ or token.text) for token in doc), strict=True))
    return [known[key] for key in keys]


@per_owner
def _ruled(nlp: "Language") -> dict[tuple[str, tuple[int, ...]], tuple[str, str]]:
    return {}


def checksum_of(model: str) -> str:
    """Hash the files of a pipeline."""
    from spacy.util import ensure_path, get_package_path

    found = locate(model)
    folder = ensure_path(found) if ensure_path(found).is_dir() else get_package_path(found)
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path.suffix != ".pyc":
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


@cache
def _load(model: str, checksum: str) -> "Language":
    import spacy
    from thinc.api import get_current_ops, use_ops

    if checksum_of(model) != checksum:
        raise InputError(f"The workers hold different copies of the spaCy pipeline {model}. Give them all the same.")
    with use_ops("numpy"):
        get_current_ops().gemm = _product  # type: ignore[method-assign, assignment]
        try:
            nlp = spacy.load(locate(model), exclude=["parser", "ner", "senter"])
        except (OSError, ValueError, ImportError, AttributeError) as error:
            raise InputError(f"spaCy cannot load {model}: {error}") from error
    if not {"tagger", "morphologizer", "attribute_ruler"} & set(nlp.pipe_names):
        raise InputError(f"The spaCy pipeline {model} does not tag parts of speech. Give --spacy-model one that does.")
    # The lemmatiser looks words up in these lists, one by one.
    index = _table(nlp, "lemma_index")
    for pos, lemmas in list(index.items()):
        index[pos] = frozenset(lemmas)
    return nlp


def _product(x: Floats, y: Floats, out: Floats | None = None, trans1: bool = False, trans2: bool = False) -> Floats:
    """Multiply in double precision. In single, a row's place in the batch changes its rounding, and so some tags.

    It also earns its place by speed: with `receptive_field`, it tagged three times as fast as spaCy in one trial.
    """
    product = (x.T if trans1 else x).astype(np.float64) @ (y.T if trans2 else y).astype(np.float64)
    out = np.empty(product.shape, np.float32) if out is None else out
    out[:] = product
    return out


def _table(nlp: "Language", name: str) -> Any:
    lookups = getattr(dict(nlp.pipeline).get("lemmatizer"), "lookups", None)
    return {} if lookups is None else lookups.get_table(name, {})
