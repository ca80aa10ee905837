"""What has really changed between two runs."""

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.analysis.focus import matching
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Mask
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import saved
from termweave.service.expansion.saved import Run
from termweave.service.review.found import found_set
from termweave.service.search.matching import Matcher
from termweave.service.search.query import parse

REAL_SHARE = 0.5
"""A term is new or gone only if the other run misses at least this share of what the term adds to the seeds."""
_CHANGES = pl.Enum(["new", "gone", "equivalent", "kept"])
_COLUMNS = pl.Schema(
    {"term": pl.String(), "change": _CHANGES, **dict.fromkeys(("documents", "rank", "old_rank"), pl.Int64())}
    | {"query": pl.String()}
)


def compare(corpus: Corpus, build: Build, name: str, earlier: str | None) -> pl.DataFrame:
    """List two runs' terms, each with the `documents` of today that it finds and the other run does not."""
    *older, new = saved.runs_up_to(corpus.folder, name)
    if earlier is None and not older:
        raise InputError(f"{name} has no earlier run. Name another expansion to compare it with.")
    old = older[-1] if earlier is None else saved.find_run(corpus.folder, earlier)
    before, after = _terms(old), _terms(new)
    rows = []
    for run, other, terms, change in ((new, old, after, "new"), (old, new, before, "gone")):
        elsewhere, seeded = found_set(corpus, build, other, ()).is_matched, matching(build, run.spec.seeds)
        for term, (_, query) in terms.items():
            is_kept = term in before and term in after
            if not (is_kept and change == "gone"):
                added = _found_by(build, term, query) & ~seeded
                alone = int(np.sum(added & ~elsewhere))
                is_real = alone >= max(REAL_SHARE * added.sum(), 1)
                ranks = (ranked.get(term, (None,))[0] for ranked in (after, before))
                rows.append((term, "kept" if is_kept else change if is_real else "equivalent", alone, *ranks, query))
    table = pl.DataFrame(rows, _COLUMNS, orient="row").sort("change", maintain_order=True)
    return table.with_columns(pl.col("change").cast(pl.String))


def _found_by(build: Build, term: str, query: str) -> Mask:
    matcher = Matcher(build.index, [term, parsed := parse(query)])
    return matcher.matches(term) & matcher.matches(parsed)


def _terms(run: Run) -> dict[str, tuple[int, str]]:
    terms: dict[str, tuple[int, str]] = {}
    for row in run.rows:
        for path in row["paths"]:
            terms.setdefault(path[-1], (row["rank"], row["query"]))
    return terms
