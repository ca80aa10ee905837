"""Make a build. Each stage takes inputs and returns outputs, which are written at once to free the memory."""

import json
from pathlib import Path

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.build import learning, stages
from termweave.service.build.encoding import choose_encoder, encoder_view
from termweave.service.build.files import Files
from termweave.service.build.origin import Origin
from termweave.service.build.stored import SUMMARY, Build, load_index, load_sequence, save_index, save_sequence
from termweave.service.build.text import describe_entries, read_text
from termweave.service.build.update import Update, plan_update
from termweave.service.compute import memory
from termweave.service.compute.parallel import Pool
from termweave.service.compute.workers import Workers
from termweave.service.corpus.stored import Corpus
from termweave.service.corpus.units import Units
from termweave.service.graph.cooccurrence import cooccurrence
from termweave.service.storage.atomic import delete, replacing
from termweave.service.storage.seals import seal
from termweave.service.storage.settings import NO_ENCODER, Settings
from termweave.service.vectors import positions
from termweave.service.vectors.compact import Compact
from termweave.service.vectors.encoder import Encoder

_SMALL_BYTES = 200_000
"""Of compressed text: too little to pay for starting workers."""


def write_build(
    builds: Path,
    corpus: Corpus,
    settings: Settings,
    *,
    earlier: Build | None,
    full: bool,
    workers: Workers,
    progress: Progress,
) -> str:
    """Add a build to the folder `builds`, and return its name.

    The tokens of an `earlier` build by this code are used again. Unless `full`, so is what it learnt, if that will do.
    """
    with corpus.reporting_damage():
        size = sum(part.stat().st_size for part in corpus.parts)
    with workers.open(small=size < _SMALL_BYTES) as pool:
        text, make_index, vocabulary = read_text(corpus, earlier, settings, pool, progress)
        encoder = choose_encoder(settings.encoder, text.documents["language"])
        origin = Origin(
            corpus=corpus.hash,
            encoder=encoder.checksum if encoder else None,
            documents=len(text.documents),
            tokens=len(text.readings.tokens.ids),
        )
        update = None
        if earlier and not full and earlier.settings == settings:
            update = plan_update(earlier, origin, text.salts, text.units, vocabulary)
        origin = update.origin if update else origin
        # Training takes as long as all the rest, so it starts first.
        training = learning.start_word2vec(vocabulary, settings, update, pool)

        target = builds / origin.name(settings)
        delete(target)
        with replacing(target) as path:
            path.mkdir()
            files = Files(path)
            progress("Indexing", 0, None)
            index = make_index().with_phrases(vocabulary.texts.to_list())
            units, entries, terms = text.units, describe_entries(index, vocabulary), vocabulary.terms
            save_index(files, index)
            files.put(documents=text.documents, detected=text.detected.to_frame(), salts=text.salts, vocabulary=entries)
            files.put_fields(units=units)
            save_sequence(files, vocabulary.sequence, settings)
            del text, make_index, vocabulary, index
            memory.release()

            term_view = _write_terms(files, settings, units, entries, terms, update, pool, progress)
            memory.release()
            _write_passages(files, corpus, units, entries, term_view, encoder, update, pool, progress)
            memory.release()
            progress("Training vectors", 0, None)
            files.put_fields(vectors=training.result())
            files.put(similar=learning.similar_terms(training.result(), terms, update))
            _finish(Build(path, settings, origin), encoder)
    return target.name


def _write_terms(
    files: Files,
    settings: Settings,
    units: Units,
    entries: pl.DataFrame,
    terms: int,
    update: Update | None,
    pool: Pool,
    progress: Progress,
) -> positions.View:
    """Write the term graph and the terms' counts, and return where each entry lies in the graph."""
    progress("Counting pairs", 0, None)
    sequence = load_sequence(files)
    weights = cooccurrence(sequence, terms, scope=settings.scope, window=settings.window, pool=pool)
    progress("Scoring terms", 0, None)
    edges, associated, eigenvector = stages.term_graph(weights)
    files.put(edges=edges)
    if update:
        files.put(steady_npmi=update.steady_npmi(edges))
    del weights, edges
    community, ties = learning.term_communities(associated, update)
    term_view = learning.term_graph_view(associated, len(entries), update)
    del associated
    mentions, counts, totals = stages.term_counts(sequence, units, terms)
    table = entries.head(terms).select("text").hstack(totals)
    files.put(terms=table.with_columns(eigenvector=eigenvector, community=community))
    files.put(ties=ties, mentions=mentions, term_counts=counts)
    return term_view


def _write_passages(
    files: Files,
    corpus: Corpus,
    units: Units,
    entries: pl.DataFrame,
    term_view: positions.View,
    encoder: Encoder | None,
    update: Update | None,
    pool: Pool,
    progress: Progress,
) -> None:
    """Write the passages' terms, views and neighbours."""
    progress("Placing passages", 0, None)
    postings, weights = stages.passage_terms(load_index(files), entries, units)
    files.put_pattern("passage_postings", postings)
    files.put_shares("passage_weights", weights)
    del postings
    word_view = learning.word_view(weights, update)
    files.put(word_axes=word_view.vectors.astype(np.float16), graph_axes=term_view.vectors.astype(np.float16))
    encoded = None
    if encoder and entries["usable"].any():
        encoded, encoder_map = encoder_view(encoder, corpus, files, units, entries, weights, update, pool, progress)
        files.put_fields(encoded_passages=Compact.of(encoded), encoder_map=encoder_map)
    progress("Joining passages", 0, None)
    placed, walk = learning.passage_graph(weights, [word_view, term_view], encoded, update)
    files.put_fields(placed_passages=Compact.of(placed))
    files.put_shares("links", walk.links)
    files.put(degrees=walk.degrees)


def _finish(build: Build, encoder: Encoder | None) -> None:
    path = build.files.path
    languages = build.documents.group_by("language").len().sort("len", "language", descending=[True, False])
    independent = build.units.independent
    summary = {
        "passages": len(build.units.lengths),
        "terms": len(build.terms),
        "edges": build.files.scan("edges").select(pl.len()).collect().item(),
        "near_duplicates": len(build.documents) - len(independent),
        "without_terms": int(np.count_nonzero(np.diff(build.files.matrix("term_counts").indptr)[independent] == 0)),
        "languages": ", ".join(f"{language} {count}" for language, count in languages.iter_rows()),
        "encoder": encoder.name if encoder else NO_ENCODER,
        "vectors_from": build.origin.vectors_from,
    }
    (path / SUMMARY).write_text(json.dumps(summary), encoding="utf-8")
    build.origin.save(path)
    seal(path, [file for file in path.iterdir() if file.is_file()])
