"""The Python API for expansions and their saved runs."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, get_args

import polars as pl

from termweave.service.api.base import Base, Phrases, retry_on_rebuild
from termweave.service.expansion import runs, saved
from termweave.service.expansion.expand import expand_each
from termweave.service.expansion.options import DEFAULT_FIELD, Model, ModelOptions, Target, Width
from termweave.service.expansion.spec import ExpansionSpec
from termweave.service.review import comparison
from termweave.service.storage.names import slug
from termweave.service.storage.settings import require_at_least, require_choice

if TYPE_CHECKING:
    from termweave.service.review.evaluation import Evaluation

log = logging.getLogger("termweave")


class Expanding(Base):
    """The methods of `Workspace` that grow seeds into queries."""

    @retry_on_rebuild
    def expand(
        self,
        seeds: Phrases = (),
        *,
        name: str | None = None,
        model: Model | int | None = None,
        exclude: Phrases = (),
        width: Width | None = None,
        top: int | None = None,
        options: ModelOptions | None = None,
        seeds_from: str | None = None,
        focus_from: str | None = None,
    ) -> pl.DataFrame:
        """Grow seed words into ranked queries: by default the top 20 of model "auto", at the medium width.

        With a `name`, save the run. In place of `seeds`, Cypher may give them (`seeds_from`), or give the documents
        that stand in for theirs (`focus_from`).
        """
        selection = self._selection(seeds, seeds_from, focus_from)
        may_be_new = name is not None and bool(seeds or selection or model is not None)
        earlier = None if may_be_new and not saved.path_of(self._folder, str(name)).exists() else name
        expansion = self._expansion(
            seeds, earlier, exclude, model=model, width=width, top=top, options=options, selection=selection
        )
        if expansion.note:
            log.warning(expansion.note)
        if name is not None:
            runs.add_run(name, expansion)
            self._graph.publish()
        return expansion.rows

    def expand_batch(self, batch: Iterable[Phrases], *, name: str | None = None, **choices: Any) -> pl.DataFrame:
        """Expand each list of seeds in turn, with the `choices` of `expand`. Each is saved as `name.seeds`.

        Seeds that no document holds do not stop the rest: they give one row with an `error`.
        """

        def one(seeds: Phrases) -> pl.DataFrame:
            return self.expand(seeds, name=name and f"{name}.{slug(seeds)}", **choices)

        return expand_each(batch, one, self._builds.progress)

    @retry_on_rebuild
    def preview(self, name: str) -> tuple[ExpansionSpec, pl.DataFrame]:
        """Return what a named expansion asks, and the rows that it gives with today's judgements. No run is saved."""
        expansion = self._expansion((), name)
        return expansion.topic.spec, expansion.rows

    @retry_on_rebuild
    def explain(
        self,
        term: str,
        *,
        seeds: Phrases = (),
        name: str | None = None,
        model: Model | None = None,
        exclude: Phrases = (),
        width: Width | None = None,
        snippets: int = 5,
    ) -> dict[str, Any]:
        """Gather a term's counts, sources, spellings and snippets and, given seeds, its path and its score's parts."""
        from termweave.service.expansion.evidence import explain

        require_at_least("snippets", snippets, 0)
        topic = self._topic(seeds, name, exclude, model=model, width=width)
        return explain(topic, self._expanded(topic, name) if topic.focus.is_seeded else None, term, snippets)

    @retry_on_rebuild
    def export(
        self,
        target: Target,
        *,
        seeds: Phrases = (),
        name: str | None = None,
        model: Model | None = None,
        exclude: Phrases = (),
        width: Width | None = None,
        variants: bool = False,
        field: str = DEFAULT_FIELD,
    ) -> str:
        """Write an expansion for another tool. `name@number` is that saved run, unchanged.

        A `name` alone is its last run, made again first if judgements, exclusions or settings have changed since.
        Lucene and Elasticsearch search `field`. Each query whose hits there differ from `search` is logged.
        """
        from termweave.service.expansion.exports.export import Export
        from termweave.service.expansion.exports.formats import WRITERS

        require_choice("format", target, get_args(Target))
        snapshot = self._graph.snapshot()
        if name is None or seeds or exclude or model or width:
            run = runs.new_run(self._expansion(seeds, name, exclude, model=model, width=width))
        else:
            if "@" not in name and runs.is_outdated(saved.load(self._folder, name), snapshot):
                self.expand(name=name)
            run = saved.find_run(self._folder, name)
        if run.corpus != snapshot.corpus.hash:
            log.warning("The corpus has changed since this run, so its counts are those of %s.", run.time)
        return WRITERS[target](Export(snapshot, name or slug(run.spec.seeds), run, variants, field))

    @retry_on_rebuild
    def evaluate(
        self,
        topics: Sequence[tuple[Phrases, str]] = (),
        *,
        name: str | None = None,
        label: str | None = None,
        methods: Sequence[str] = (),
        categories: Mapping[str, str] | None = None,
    ) -> "Evaluation":
        """Measure methods (by default all) on `topics`, each some seeds and the label that they should find.

        A `name` is measured against `label`, or else its own judgements. `categories` gives terms their categories.
        """
        from termweave.service.review import evaluation

        snapshot = self._graph.snapshot()
        cases = evaluation.cases(snapshot.corpus, topics, name, label)
        return evaluation.evaluate(snapshot, cases, methods or evaluation.METHODS, categories or {})

    def expansions(self) -> pl.DataFrame:
        """List every saved run."""
        return runs.summary(self._folder)

    @retry_on_rebuild
    def replay(self, name: str) -> pl.DataFrame:
        """Compute the run `name` or `name@number` again. It is an error unless every row comes out the same."""
        return runs.replay(saved.runs_up_to(self._folder, name), self._graph.snapshot())

    @retry_on_rebuild
    def compare(self, name: str, earlier: str | None = None) -> pl.DataFrame:
        """List a run's terms as new, gone, equivalent or kept, against `earlier` or else the run before it."""
        return comparison.compare(*self._builds.open(), name, earlier)

    def delete_expansion(self, name: str) -> None:
        """Delete a named expansion, with its runs and judgements."""
        saved.delete(self._folder, name)
        self._graph.publish()
