"""Show a workspace in a browser."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.api.base import retry_on_rebuild
from termweave.service.api.expansions import Expansions
from termweave.service.expansion.expand import expand
from termweave.service.expansion.options import Model
from termweave.service.expansion.spec import ExpansionSpec
from termweave.service.storage import outside
from termweave.service.storage.atomic import placing
from termweave.service.storage.settings import require_at_least

if TYPE_CHECKING:
    from termweave.service.api.workspace import Workspace


class Pages(Expansions):
    """A part of `Workspace`."""

    @retry_on_rebuild
    def preview(self, name: str) -> tuple[ExpansionSpec, pl.DataFrame]:
        """Return a named expansion's spec and the rows that it gives with today's judgements. No run is saved."""
        topic = self._topic((), name)
        return topic.spec, expand(topic)

    @retry_on_rebuild
    def report_html(
        self,
        *,
        seeds: Sequence[str] = (),
        name: str | None = None,
        exclude: Sequence[str] = (),
        model: Model | None = None,
        top: int | None = None,
        snippets: int = 2,
        title: str | None = None,
    ) -> str:
        """Return a page that describes the corpus and, given `seeds` or a `name`, an expansion. No run is saved.

        Each query quotes up to `snippets` documents; with 0 the page quotes none.
        """
        from termweave.service.report.page import render

        require_at_least("snippets", snippets, 0)
        if not seeds and name is None and (exclude or model or top is not None):
            raise InputError("--exclude, --model and --top shape an expansion. Add a --seed or a --name.")
        while True:
            self._builds.open()
            before = self._folder.manifest()
            topic = self._topic(seeds, name, model=model, exclude=exclude, top=top)
            page = render(cast("Workspace", self), topic, name=name, snippets=snippets, title=title)
            if self._folder.manifest() == before:  # Or else its sections may describe different builds.
                return page

    def report(self, path: str | os.PathLike[str], **choices: Any) -> Path:
        """Write `report_html` with these `choices` to one file that loads nothing, and return its path."""
        target = Path(path).expanduser()
        if target.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"The report is a web page, so give it a name that ends in .html, not {target.name!r}.")
        with placing(target) as draft:
            draft.write_text(self.report_html(**choices), encoding="utf-8")
        outside.note_file(self._folder, target)
        return target
