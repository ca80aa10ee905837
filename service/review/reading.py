"""Documents as the explorer shows them: marked, a page at a time, and with an expansion's verdicts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from termweave.service.analysis.marks import find_matches
from termweave.service.analysis.results import detailed
from termweave.service.build.stored import Build
from termweave.service.corpus.columns import with_columns
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion.spec import Judgement
from termweave.service.search.query import Query

_LISTED = ("id", "hash", "source", "author", "date", "group")
"""Near-duplicates have one `group`."""
_MOST_PLACES = 50
"""How many of a document's occurrences are described."""


def page_of(
    corpus: Corpus,
    build: Build,
    occurrences: pl.DataFrame,
    query: Query | None,
    judgements: Sequence[Judgement],
    *,
    top: int,
    offset: int,
) -> dict[str, Any]:
    """Count some occurrences, and describe `top` of them after the first `offset`, each by a marked snippet."""
    shown = occurrences.slice(min(offset, len(occurrences)), top or None).drop("title")
    shown = corpus.with_texts(shown, "title", "text")
    shown = shown.with_columns(group=build.units.originals[shown["document"].to_numpy()])
    verdicts = {item.hash: item.accepted for item in judgements}
    rows = []
    for row, matched in zip(shown.select(_LISTED).to_dicts(), find_matches(build.index, query, shown), strict=True):
        marked = {"title": matched.title.marked(), "snippet": matched.text.snippet()}
        rows.append(row | marked | {"accepted": verdicts.get(row["hash"])})
    distinct = len(np.unique(build.units.originals[occurrences["document"].to_numpy()]))
    return {"total": len(occurrences), "distinct": distinct, "rows": rows}


def document(
    corpus: Corpus, build: Build, name: str, query: Query | None, judgements: Sequence[Judgement]
) -> dict[str, Any]:
    """Describe the document with this hash, or the first with this id: its marked text, its verdict, its places."""
    named = corpus.named(name)
    digest = named["hash"][0]
    places = detailed(build, corpus.named(digest))
    (matched,) = find_matches(build.index, query, corpus.with_texts(named.head(1), "title", "text"))
    shown = places.head(_MOST_PLACES)
    details = shown.select("id", "source", "author", "date", "label", "language", "file", "row")
    return {
        "id": named["id"][0],
        "hash": digest,
        "title": matched.title.marked(),
        "text": matched.text.marked(),
        "verdict": next((vars(item) for item in judgements if item.hash == digest), None),
        "copies": len(places),
        "places": with_columns(corpus, details, shown).to_dicts(),
    }


def judged_occurrences(corpus: Corpus, build: Build, judgements: Sequence[Judgement]) -> pl.DataFrame:
    """Return one occurrence of each judged document, the latest verdict first."""
    hashes = pl.DataFrame({"hash": [item.hash for item in reversed(judgements)]}, {"hash": pl.String})
    return detailed(build, hashes.join(corpus.documents, on="hash", maintain_order="left"))
