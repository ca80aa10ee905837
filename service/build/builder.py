"""Make a build. Each stage takes inputs and returns outputs, which are written at once to free the memory."""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.build import stages
from termweave.service.build.encoding import choose_encoder, encoder_view
from termweave.service.build.files import Files
from termweave.service.build.stored import SUMMARY, Build, load_index, save_index
from termweave.service.build.text import describe_entries, read_text
from termweave.service.compute import memory
from termweave.service.compute.workers import Workers
from termweave.service.corpus.stored import Corpus
from termweave.service.graph.cooccurrence import cooccurrence
from termweave.service.storage.seals import seal
from termweave.service.storage.settings import NO_ENCODER, Settings
from termweave.service.text.sequence import Sequence
from termweave.service.vectors import word2vec

_SMALL_BYTES = 200_000
"""Of compressed text: too little to pay for starting workers."""

Meanwhile: TypeAlias = Callable[[Corpus, Build, Callable[[], object]], None]
"""Work on a build that lacks only its vectors. It is given a function that waits for them."""


def write_build(
    path: Path, corpus: Corpus, settings: Settings, *, workers: Workers, progress: Progress, meanwhile: Meanwhile | None
) -> None:
    """Fill the new folder `path`."""
    path.mkdir()
    files = Files(path)
    with corpus.reporting_damage():
        size = sum(part.stat().st_size for part in corpus.parts)
    with workers.open(small=size < _SMALL_BYTES) as pool:
        text, make_index, vocabulary = read_text(corpus, settings, pool, progress)
        encoder = choose_encoder(settings.encoder, text.documents["language"])
        # Training takes as long as all the rest, so it starts first.
        train = partial(word2vec.train, dimensions=settings.dimensions, epochs=settings.epochs)
        training = pool.executor.submit(train, vocabulary.content, vocabulary.content_offsets, vocabulary.frequencies)

        progress("Indexing", 0, None)
        index = make_index().with_phrases(vocabulary.texts.to_list())
        units, entries, terms = text.units, describe_entries(index, vocabulary), vocabulary.terms
        save_index(files, index)
        files.put(documents=text.documents, vocabulary=entries)
        files.put_fields(units=units, sequence=vocabulary.sequence)
        del text, make_index, vocabulary, index
        memory.release()

        progress("Counting pairs", 0, None)
        sequence = Sequence(**files.fields("sequence"))
        weights = cooccurrence(sequence, terms, scope=settings.scope, window=settings.window, pool=pool)
        progress("Scoring terms", 0, None)
        edges, scores, term_view = stages.term_graph(weights, len(entries))
        files.put(edges=edges, ties=scores["ties"].to_numpy())
        del weights, edges
        mentions, tfidf, counts = stages.term_counts(sequence, units, terms)
        term_table = entries.head(terms).select("text").hstack(counts).hstack(scores.drop("ties"))
        files.put(mentions=mentions, tfidf=tfidf, terms=term_table)
        del sequence, mentions, tfidf
        memory.release()

        progress("Placing passages", 0, None)
        postings, weights = stages.passage_terms(load_index(files), entries, units)
        files.put(passage_postings=postings, passage_weights=weights)
        del postings
        encoded = None
        if encoder and entries["usable"].any():
            tokens = load_index(files).tokens
            encoded, meanings = encoder_view(encoder, corpus, tokens, units, entries, weights, progress)
            files.put(encoded_passages=encoded, encoded_entries=meanings)
        progress("Joining passages", 0, None)
        placed, steps = stages.passage_graph(weights, term_view, encoded)
        files.put(placed_passages=placed, steps=steps)
        del weights, encoded, placed, steps
        memory.release()

        @cache
        def await_vectors() -> None:
            progress("Training vectors", 0, None)
            files.put_fields(vectors=training.result())
            files.put(similar=stages.similar_terms(training.result(), terms))

        if meanwhile:
            meanwhile(corpus, Build(path, settings), await_vectors)
        await_vectors()
    summary = _summary(Build(path, settings)) | {"encoder": encoder.name if encoder else NO_ENCODER}
    (path / SUMMARY).write_text(json.dumps(summary), encoding="utf-8")
    seal(path, [file for file in path.iterdir() if file.is_file()])


def _summary(build: Build) -> dict[str, int | str]:
    languages = build.documents.group_by("language").len().sort("len", "language", descending=[True, False])
    independent = build.units.independent
    return {
        "passages": len(build.units.lengths),
        "terms": len(build.terms),
        "edges": build.files.scan("edges").select(pl.len()).collect().item(),
        "near_duplicates": len(build.documents) - len(independent),
        "without_terms": int(np.count_nonzero(np.diff(build.tfidf.indptr)[independent] == 0)),
        "languages": ", ".join(f"{language} {count}" for language, count in languages.iter_rows()),
    }
