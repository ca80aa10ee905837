"""Make a build: read the corpus, choose its terms, score them and train their vectors."""

import json
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress
from termweave.service.arrays import Ints, owners, spread, tally
from termweave.service.build.document_graph import write_document_graph
from termweave.service.build.files import Files
from termweave.service.build.reading import Text, read_corpus
from termweave.service.build.stored import INFLECTIONS, SUMMARY
from termweave.service.corpus.stored import Corpus
from termweave.service.graph import vectors
from termweave.service.graph.centrality import eigenvector_centrality
from termweave.service.graph.communities import communities
from termweave.service.graph.cooccurrence import cooccurrence, edges
from termweave.service.graph.neighbours import nearest
from termweave.service.graph.scores import tfidf
from termweave.service.parallel import pool
from termweave.service.search.index import Index, make_index
from termweave.service.search.lexicon import make_lexicon
from termweave.service.settings import Settings
from termweave.service.text import stops
from termweave.service.text.terms import Vocabulary, choose

SIMILAR_TERMS = 10
_EXACT_TERMS = 30_000
_SMALL_BYTES = 200_000


def write_build(path: Path, corpus: Corpus, settings: Settings, *, workers: int | None, progress: Progress) -> None:
    """Fill the new folder `path`."""
    path.mkdir()
    files = Files(path)
    with pool(workers, small=sum(part.stat().st_size for part in corpus.parts) < _SMALL_BYTES) as executor:
        text = read_corpus(corpus, settings, executor, progress)
        progress("Choosing terms", 0, None)
        index = cache(partial(_index, text))  # Only a stop list needs it before training starts.
        stopped = text.stopped | stops.listed(index(), settings.stop_words) if settings.stop_words else text.stopped
        vocabulary = choose(text.readings, stopped, text.originals, settings)
        if not vocabulary.terms:
            raise InputError(
                f"No term is left in the {len(text.documents):,} document(s): each needs to be a "
                f"{' or '.join(settings.pos)} that is no stop word and occurs in at least "
                f"{settings.least_documents(len(text.documents))}. Add documents, lower --min-documents or widen --pos."
            )
        progress("Training vectors and scoring terms", 0, None)
        content, size = vocabulary.content, len(vocabulary.texts)
        training = executor.submit(
            vectors.train, content.ids, content.offsets, size, dimensions=settings.dimensions, epochs=settings.epochs
        )
        _write_text(files, text, index())
        summary = _write_terms(files, vocabulary, text.originals, settings)
        write_document_graph(files, vocabulary, index(), text.originals)
        trained = training.result()
    similar = nearest(vectors.unit(trained.words[: vocabulary.terms]), SIMILAR_TERMS, exact_up_to=_EXACT_TERMS)
    files.put(vectors=trained.words, contexts=trained.contexts, similar=similar)
    languages = text.documents.group_by("language").len().sort("len", "language", descending=[True, False])
    listed = ", ".join(f"{language} {count}" for language, count in languages.iter_rows())
    (path / SUMMARY).write_text(json.dumps(summary | {"languages": listed}), encoding="utf-8")


def _index(text: Text) -> Index:
    forms = text.readings.forms
    return make_index(text.readings.tokens, forms["word"], make_lexicon(forms, text.readings.lemmas, text.inflections))


def _write_text(files: Files, text: Text, index: Index) -> None:
    text.inflections.save(files.path / INFLECTIONS)
    files.put(
        documents=text.documents,
        originals=text.originals,
        forms=text.readings.forms.select("spelling", "lemma", "kind"),
        tokens=index.tokens.ids,
        marks=index.tokens.marks,
        offsets=index.tokens.offsets,
        words=index.lexicon.words.to_frame(),
        word_keys=index.lexicon.keys,
        form_keys=index.form_keys,
        form_offsets=index.form_offsets,
        postings=index.postings,
    )


def _write_terms(files: Files, vocabulary: Vocabulary, originals: Ints, settings: Settings) -> dict[str, int]:
    sequence, terms = vocabulary.sequence, vocabulary.terms
    weights = cooccurrence(sequence, terms, scope=settings.scope, window=settings.window)
    pairs = edges(weights)
    independent = originals == np.arange(len(originals))
    counts = tally(originals[owners(sequence.offsets)], sequence.ids, (len(originals), terms))
    weighted = tfidf(counts, np.flatnonzero(independent))
    table = {
        "text": vocabulary.texts.head(terms),
        "frequency": counts.sum(axis=0),
        "documents": spread(counts),
        "tfidf": weighted.sum(axis=0).round(9),
        "eigenvector": eigenvector_centrality(weights),
        "community": communities(pairs, terms),
    }
    files.put(
        terms=pl.DataFrame(table),
        edges=pairs,
        tfidf=weighted,
        **{f"sequence.{part}": array for part, array in vars(sequence).items()},
    )
    return {
        "terms": terms,
        "edges": len(pairs),
        "near_duplicates": int((~independent).sum()),
        "without_terms": int((independent & (np.diff(counts.indptr) == 0)).sum()),
    }
