"""How terms change over time, where documents have dates."""

from typing import get_args

import polars as pl

from termweave.service.api.base import Api, whole
from termweave.service.expansion.focus import make_focus
from termweave.service.graph import trends
from termweave.service.graph.trends import Period
from termweave.service.settings import require_choice


class Timeline(Api):
    """A part of `Workspace`."""

    @whole
    def trend(self, term: str, period: Period = "auto") -> pl.DataFrame:
        """Count the `documents` that hold a word or phrase in each `period`, and their `share` of its `total`.

        `period` is the period's first day. There are no rows if no document has a date.
        """
        require_choice("period", period, get_args(Period))
        corpus, build = self._state.built()
        return trends.trend(corpus, build, make_focus(build, [term]).seeded, period)
