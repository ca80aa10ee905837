"""Rank terms, expand seeds, and examine an expansion."""

import logging
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

import polars as pl

from termweave.loaders.errors import InputError, StoreError
from termweave.service.analysis.focus import UnknownWordError, make_focus, term_counts
from termweave.service.analysis.rankings import RANKINGS
from termweave.service.analysis.results import Filters
from termweave.service.api.base import retry_on_rebuild
from termweave.service.api.structure import Structure
from termweave.service.build.snapshot import by_term
from termweave.service.compute.arrays import top as best
from termweave.service.expansion import runs, saved
from termweave.service.expansion.expand import ROWS, expand
from termweave.service.expansion.options import GraphMethod, Grouping, Method, Model, ModelOptions, Target
from termweave.service.expansion.spec import ExpansionSpec, listed
from termweave.service.expansion.topic import Topic
from termweave.service.graph.options import Engine
from termweave.service.review.triage import triage
from termweave.service.storage.settings import require_at_least, require_choice

if TYPE_CHECKING:
    from termweave.service.review.evaluation import Evaluation

log = logging.getLogger("termweave")


class Expansions(Structure):
    """A part of `Workspace`.

    Where a method takes a `name`, that saved expansion gives the judgements, and whatever else is not given.
    """

    # An expansion is followed by questions about it.
    _last_topic: Topic | None = None

    @retry_on_rebuild
    def rank(
        self,
        method: Method | GraphMethod = "eigenvector",
        *,
        seeds: Sequence[str] = (),
        exclude: Sequence[str] = (),
        engine: Engine = "adjacency",
        top: int = 20,
    ) -> pl.DataFrame:
        """Rank terms, in the documents that match the seeds or else in the whole corpus.

        In Neo4j, whole-corpus centrality is computed on the graph there, by `engine`, and written back to it.
        """
        require_choice("method", method, (*get_args(Method), *get_args(GraphMethod)))
        require_choice("engine", engine, get_args(Engine))
        require_at_least("top", top, 0)
        whole_graph = not seeds and not exclude
        if engine == "gds" and not (whole_graph and method == "eigenvector"):
            raise InputError(
                "--engine gds ranks the whole graph by eigenvector. Leave out --seed, --exclude and --method."
            )
        snapshot = self._graph.snapshot()
        focus = make_focus(snapshot.build, seeds, exclude)
        if method == "pagerank" or method == "betweenness":
            if not whole_graph:
                raise InputError(f"--method {method} ranks the whole graph. Leave out --seed and --exclude.")
            scores = by_term(snapshot.build, *self.structure_scores(method))
        elif method == "eigenvector" and whole_graph:
            scores = self._graph.centrality(snapshot, engine)
        else:
            scores = RANKINGS[method](snapshot, focus)
        if self._builds.open()[1].name != snapshot.build.name:
            raise StoreError("The workspace was rebuilt during the ranking. Try again.")
        chosen = best(scores, top)
        terms = term_counts(snapshot.build, focus.excluded)[chosen]
        return terms.select(pl.col("text").alias("term"), pl.Series("score", scores[chosen]), "documents", "frequency")

    @retry_on_rebuild
    def expand(
        self,
        seeds: Sequence[str] = (),
        *,
        name: str | None = None,
        model: Model | int | None = None,
        exclude: Sequence[str] = (),
        top: int | None = None,
        options: ModelOptions | None = None,
    ) -> pl.DataFrame:
        """Grow seed words into ranked queries: by default the top 20 of model "auto". With a `name`, save the run."""
        model_name = None if model is None else str(model)
        topic = self._topic(
            seeds,
            name,
            create=bool(seeds) or model is not None,
            model=model_name,
            exclude=exclude,
            top=top,
            options=options,
        )
        rows = expand(topic)
        if name is not None:
            runs.add_run(name, topic, rows)
            self._graph.publish()
        return rows

    def expand_batch(self, batch: Iterable[Sequence[str]], *, name: str | None = None, **choices: Any) -> pl.DataFrame:
        """Expand each list of seeds in turn, with the `choices` of `expand`. Each is saved as `name.seeds`.

        Seeds that no document holds do not stop the rest: they give one row with an `error`.
        """
        tables, batch = [], [listed(seeds) for seeds in batch]
        if not batch:
            raise InputError("There are no seeds to expand. Give one line of seeds for each expansion.")
        self._graph.snapshot()
        names = [None if name is None else f"{name}.{_slug(seeds)}" for seeds in batch]
        for done, (seeds, own) in enumerate(zip(batch, names, strict=True)):
            self._builds.progress("Expanding", done, len(batch))
            try:
                rows = self.expand(seeds, name=own, **choices).with_columns(error=pl.lit(None, pl.String))
            except UnknownWordError as error:
                rows = pl.DataFrame(schema=ROWS).clear(1).with_columns(error=pl.lit(str(error)))
            tables.append(rows.select(pl.lit(", ".join(seeds)).alias("seeds"), pl.all()))
        return pl.concat(tables)

    @retry_on_rebuild
    def explain(
        self,
        term: str,
        *,
        seeds: Sequence[str] = (),
        name: str | None = None,
        model: Model | None = None,
        exclude: Sequence[str] = (),
        snippets: int = 5,
    ) -> dict[str, Any]:
        """Gather a term's counts, sources, spellings and snippets and, given seeds, its path and its score's parts."""
        from termweave.service.expansion.evidence import explain

        require_at_least("snippets", snippets, 0)
        return explain(self._topic(seeds, name, model=model, exclude=exclude), term, snippets)

    @retry_on_rebuild
    def triage(
        self,
        /,
        seeds: Sequence[str] = (),
        *,
        name: str | None = None,
        exclude: Sequence[str] = (),
        by: Grouping = "document",
        new: bool = False,
        top: int = 20,
        **filters: Any,
    ) -> pl.DataFrame:
        """Rank documents, sources or authors by relevance. `new` keeps what the seeds miss. Filters: see `search`."""
        require_choice("by", by, get_args(Grouping))
        require_at_least("top", top, 0)
        return triage(self._topic(seeds, name, exclude=exclude), by=by, new=new, top=top, filters=Filters(**filters))

    @retry_on_rebuild
    def export(
        self,
        target: Target,
        *,
        seeds: Sequence[str] = (),
        name: str | None = None,
        model: Model | None = None,
        exclude: Sequence[str] = (),
        variants: bool = False,
    ) -> str:
        """Write an expansion for another tool. `name@number` is that saved run, unchanged.

        A `name` alone is its last run, made again first if judgements or exclusions have changed since.
        """
        from termweave.service.expansion.exports import WRITERS, prepare

        require_choice("format", target, get_args(Target))
        snapshot = self._graph.snapshot()
        if name is None or seeds or exclude or model:
            topic = self._topic(seeds, name, model=model, exclude=exclude)
            spec, rows = topic.spec, expand(topic).to_dicts()
        else:
            run = saved.find_run(self._folder, name)
            if "@" not in name and runs.is_outdated(run, saved.load(self._folder, name), snapshot):
                self.expand(name=name)
                run = saved.find_run(self._folder, name)
            if run.corpus != snapshot.corpus.hash:
                log.warning("The corpus has changed since this run, so its counts are those of %s.", run.time)
            spec, rows = run.spec, run.rows
        return WRITERS[target](prepare(snapshot.build, name or _slug(spec.seeds), spec, rows, with_variants=variants))

    @retry_on_rebuild
    def evaluate(
        self,
        topics: Sequence[tuple[Sequence[str], str]] = (),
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

        for method in methods:
            require_choice("method", method, evaluation.METHODS)
        snapshot = self._graph.snapshot()
        cases = [
            (ExpansionSpec(seeds=listed(seeds)), evaluation.from_label(snapshot.corpus, wanted))
            for seeds, wanted in topics
        ]
        if name is not None:
            spec, corpus = saved.load(self._folder, name).spec(), snapshot.corpus
            cases.append(
                (spec, evaluation.from_label(corpus, label) if label else evaluation.from_judgements(corpus, spec))
            )
        if not cases:
            raise InputError(
                "Say what to measure: --seed with --label, a --topics file, or the --name of an expansion."
            )
        return evaluation.evaluate(snapshot, cases, methods or evaluation.METHODS, categories or {})

    def _topic(self, seeds: Sequence[str], name: str | None, *, create: bool = False, **choices: Any) -> Topic:
        is_saved = name is not None and (not create or saved.path_of(self._folder, name).exists())
        spec = saved.load(self._folder, str(name)).spec() if is_saved else ExpansionSpec(seeds=())
        exclude = listed(choices.get("exclude", ()))
        if seeds:  # Naming the seeds again states the whole spec, so that an exclusion can be dropped.
            if dropped := [term for term in spec.exclude if term not in exclude]:
                log.warning("With the seeds named again, %s no longer excludes: %s.", name, ", ".join(dropped))
            spec = ExpansionSpec(seeds=(), judgements=spec.judgements)
        choices |= {"seeds": listed(seeds), "exclude": listed((*spec.exclude, *exclude))}
        given = {key: value for key, value in choices.items() if value is not None and value != ()}
        snapshot, spec, last = self._graph.snapshot(), replace(spec, **given), self._last_topic
        if last is None or last.snapshot is not snapshot or last.spec != spec:
            last = self._last_topic = Topic(snapshot, spec)
        return last


def _slug(seeds: Sequence[str]) -> str:
    """Name an expansion after its seeds. Where that loses something, a hash keeps two such names apart."""
    plain = "_".join(seeds).lower().replace(" ", "-")
    slug = re.sub(r"[^\w-]", "", plain)[:24]
    return slug if slug == plain else f"{slug}-{zlib.crc32(plain.encode()):08x}"
