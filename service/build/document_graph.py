"""The part of a build that the default expansion runs on."""

import numpy as np
import polars as pl

from termweave.service.arrays import Floats, Ints, owners
from termweave.service.build.files import Files
from termweave.service.graph import documents
from termweave.service.search.index import Index
from termweave.service.text.terms import Vocabulary
from termweave.service.text.tokens import Mark

LEAST_OWN_SHARE = 0.2


def write_document_graph(files: Files, vocabulary: Vocabulary, index: Index, originals: Ints) -> None:
    """Write the vocabulary, and the graph of the independent documents."""
    texts, content = vocabulary.texts.to_list(), vocabulary.content
    counts = index.count(texts)[:, np.unique(originals)]
    # Of the entries that search cannot tell apart ("iranian", "iranians"), the commonest speaks for all.
    entries = pl.DataFrame([vocabulary.texts, index.signatures(texts)]).with_columns(frequency=np.bincount(content.ids))
    speaks = (pl.col("frequency").rank("ordinal", descending=True) == 1).over("signature")
    # A word found mostly in repeated passages, such as a site's footer, says little about a document.
    shares = _own_shares(index, texts)
    entries = entries.with_columns(usable=speaks & pl.Series(shares >= LEAST_OWN_SHARE))
    weights = documents.weigh(counts, shares * entries["usable"].to_numpy())
    views = [documents.by_words(weights), documents.by_term_graph(weights, files.table("edges"))]
    graph = documents.join((counts > 0).astype(np.float32), views)
    files.put(vocabulary=entries, weights=weights, **vars(graph))


def _own_shares(index: Index, texts: list[str]) -> Floats:
    """Return, for each entry, the least share of any of its words' tokens that lie outside repeated passages."""
    tokens, keys = index.tokens, index.postings.shape[0]
    form_of = owners(index.form_offsets)
    every, own = (
        np.bincount(index.form_keys, np.bincount(ids, minlength=len(tokens.spellings))[form_of], keys)
        for ids in (tokens.ids, tokens.ids[~tokens.marked(Mark.REPEATED)])
    )
    patterns = index.patterns(texts)
    shares = np.append((own / np.maximum(every, 1))[patterns.symbols >> 1], 1)
    return np.minimum.reduceat(shares, patterns.offsets[:-1])
