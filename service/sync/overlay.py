"""Gather what the graph shows besides the build: saved expansions, predictions, community names and costly scores."""

import polars as pl

from termweave.loaders.stores.overlay import EXPANSIONS, FOUND_ROWS, STRUCTURE, Overlay
from termweave.service.analysis.term_scores import TermScores
from termweave.service.corpus import predictions
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import saved
from termweave.service.storage.folder import Folder
from termweave.service.storage.stamps import file_states, stamp


def versions(folder: Folder, scores: TermScores | None) -> dict[str, str]:
    """Name the overlay's parts as they are now, without reading them."""
    known = {
        "expansions": stamp(file_states(saved.path_of(folder, name) for name in saved.names(folder))),
        "predictions": stamp(file_states([predictions.file_of(folder)])),
    }
    return known | {"structure": scores.version()} if scores else known


def overlay(corpus: Corpus, scores: TermScores | None) -> Overlay:
    """Read it all. Without `scores`, a store leaves its terms' properties as they are."""
    # Named before it is read, so that a change in between makes a copy look stale, and never current.
    before = versions(corpus.folder, scores)
    structure = scores.table() if scores else STRUCTURE.to_frame()
    return Overlay(before, *_expansions(corpus.folder), predictions.read(corpus), structure)


def _expansions(folder: Folder) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the last run of each expansion, and the terms that each found."""
    expansions, found = [], []
    for name in saved.names(folder):
        run = saved.find_run(folder, name)
        expansions.append((name, list(run.spec.seeds), run.spec.model, [row["query"] for row in run.rows], run.time))
        for row in run.rows:
            for path in row["paths"]:
                parent = path[-2] if path[1:] else None
                found.append((name, path[-1], row["rank"], row["score"], row["query"], len(path) - 1, parent))
    terms = pl.DataFrame(found, FOUND_ROWS, orient="row").unique(["name", "term"], keep="first", maintain_order=True)
    return pl.DataFrame(expansions, EXPANSIONS, orient="row"), terms
