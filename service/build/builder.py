"""Make a build, in parts. Each reads what it needs from the files of those before it, so little stays in memory."""

import json
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import polars as pl

from termweave.loaders.progress import Progress
from termweave.service.build.document_graph import write_document_graph
from termweave.service.build.files import Files
from termweave.service.build.stored import SUMMARY, Build
from termweave.service.build.term_graph import write_term_graph
from termweave.service.build.text import write_text
from termweave.service.compute import memory
from termweave.service.compute.arrays import owners
from termweave.service.compute.linear import unit
from termweave.service.compute.parallel import Workers
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.seals import seal
from termweave.service.storage.settings import Settings
from termweave.service.vectors.neighbours import nearest
from termweave.service.vectors.word2vec import Vectors

SIMILAR_TERMS = 10
_EXACT_TERMS = 30_000
_SMALL_BYTES = 200_000

Meanwhile: TypeAlias = Callable[[Corpus, Build, Callable[[], object]], None]
"""Work on a build that lacks only its vectors. It is given a function that waits for them."""


def write_build(
    path: Path, corpus: Corpus, settings: Settings, *, workers: Workers, progress: Progress, meanwhile: Meanwhile | None
) -> None:
    """Fill the new folder `path`."""
    path.mkdir()
    so_far = partial(Build, path, settings)
    with corpus.reporting_damage():
        size = sum(part.stat().st_size for part in corpus.parts)
    with workers.open(small=size < _SMALL_BYTES) as pool:
        training = write_text(Files(path), corpus, settings, pool, progress)
        memory.release()
        term_view = write_term_graph(so_far(), pool, progress)
        memory.release()
        progress("Joining documents", 0, None)
        write_document_graph(so_far(), term_view)
        memory.release()

        @cache
        def finish() -> None:
            progress("Training vectors", 0, None)
            _write_vectors(so_far(), training.result())

        if meanwhile:
            meanwhile(corpus, so_far(), finish)
        finish()
    (path / SUMMARY).write_text(json.dumps(_summary(so_far())), encoding="utf-8")
    seal(path, [file for file in path.iterdir() if file.is_file()])


def _write_vectors(build: Build, trained: Vectors) -> None:
    similar = nearest(unit(trained.words[: len(build.terms)]), SIMILAR_TERMS, exact_up_to=_EXACT_TERMS)
    pairs = {
        "source": owners(similar.indptr),
        "target": similar.indices,
        "similarity": similar.data.astype(float).round(6),
    }
    build.files.put(vectors=trained.words, contexts=trained.contexts, similar=pl.DataFrame(pairs))


def _summary(build: Build) -> dict[str, int | str]:
    languages = build.documents.group_by("language").len().sort("len", "language", descending=[True, False])
    return {
        "terms": len(build.terms),
        "edges": build.files.scan("edges").select(pl.len()).collect().item(),
        "near_duplicates": len(build.originals) - len(build.independent),
        "without_terms": int(np.count_nonzero(np.diff(build.tfidf.indptr)[build.independent] == 0)),
        "languages": ", ".join(f"{language} {count}" for language, count in languages.iter_rows()),
    }
