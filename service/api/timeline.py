"""How terms change over time, where documents have dates."""

from collections.abc import Sequence
from datetime import date
from typing import get_args

import polars as pl

from termweave.service.analysis import change, trends
from termweave.service.analysis.focus import make_focus, matching
from termweave.service.analysis.network import require_terms
from termweave.service.api.base import Api, retry_on_rebuild
from termweave.service.graph.options import Period
from termweave.service.storage.settings import require_at_least, require_choice


class Timeline(Api):
    """A part of `Workspace`."""

    @retry_on_rebuild
    def trend(self, term: str, period: Period = "auto", *, exclude: Sequence[str] = ()) -> pl.DataFrame:
        """Count the `documents` that hold a word or phrase in each `period`, and their `share` of its `total`.

        `period` is the period's first day. There are no rows if no document has a date. A document that holds one
        of `exclude` counts only in the `total`.
        """
        require_choice("period", period, get_args(Period))
        corpus, build = self._builds.open()
        return trends.trend(corpus, build, make_focus(build, [term]).seeded & ~matching(build, exclude), period)

    @retry_on_rebuild
    def rising(
        self, *, since: date | None = None, until: date | None = None, new: bool = False, top: int = 20
    ) -> pl.DataFrame:
        """List the terms that a larger share of documents holds in a period than before it, the surest rise first.

        Without `since`, the period is the latest quarter of the documents. `new` keeps those that were absent before.
        """
        require_at_least("top", top, 0)
        snapshot = self._graph.snapshot()
        rows = change.rising(snapshot, change.split(snapshot.corpus, snapshot.build, since, until))
        return (rows.filter(change="new") if new else rows)[: top or None]

    @retry_on_rebuild
    def shift(self, term: str, *, since: date | None = None, until: date | None = None, top: int = 20) -> pl.DataFrame:
        """List the neighbours that a term gained (a positive `score`) and lost in a period, the surest change first."""
        require_at_least("top", top, 0)
        snapshot = self._graph.snapshot()
        halves = change.split(snapshot.corpus, snapshot.build, since, until)
        return change.neighbour_changes(snapshot, halves, int(require_terms(snapshot, [term])[0]))[: top or None]
