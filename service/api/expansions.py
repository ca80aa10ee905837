"""Rank terms, expand seeds, and examine an expansion."""

import logging
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, get_args

import polars as pl

from termweave.loaders.errors import InputError, StoreError
from termweave.service.analysis.focus import UnknownWordError, make_focus
from termweave.service.analysis.rankings import RANKINGS
from termweave.service.analysis.results import Filters
from termweave.service.api.base import whole
from termweave.service.api.state import solve
from termweave.service.api.structure import Structure
from termweave.service.compute.arrays import top as best
from termweave.service.expansion import runs as jobs
from termweave.service.expansion import saved
from termweave.service.expansion.expand import ROWS, expand
from termweave.service.expansion.options import Engine, GraphMethod, Grouping, Method, Model, ModelOptions, Target
from termweave.service.expansion.spec import ExpansionSpec, listed
from termweave.service.expansion.topic import Topic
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

    @whole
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
        snapshot = self._state.snapshot()
        if method == "pagerank" or method == "betweenness":
            if not whole_graph:
                raise InputError(f"--method {method} ranks the whole graph. Leave out --seed and --exclude.")
            scores = snapshot.by_term(*self.structure_scores(method))
        elif method == "eigenvector" and whole_graph and (self._state.uses_neo4j or engine == "gds"):
            scores = snapshot.by_term(*self._state.loaded_server().centrality(None if engine == "gds" else solve))
        else:
            scores = RANKINGS[method](snapshot, make_focus(snapshot.build, seeds, exclude))
        if self._state.built()[1].name != snapshot.build.name:
            raise StoreError("The workspace was rebuilt during the ranking. Try again.")
        chosen = best(scores, top)
        terms = snapshot.build.terms[chosen]
        return terms.select(pl.col("text").alias("term"), pl.Series("score", scores[chosen]), "documents", "frequency")

    @whole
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
            with saved.editing(self._state.folder, name, create=True) as expansion:
                jobs.add_run(expansion, topic, rows)
            self._state.publish()
        return rows

    def expand_batch(self, batch: Iterable[Sequence[str]], *, name: str | None = None, **choices: Any) -> pl.DataFrame:
        """Expand each list of seeds in turn, with the `choices` of `expand`. Each is saved as `name.seeds`.

        Seeds that no document holds do not stop the rest: they give one row with an `error`.
        """
        tables, batch = [], [listed(seeds) for seeds in batch]
        if not batch:
            raise InputError("There are no seeds to expand. Give one line of seeds for each expansion.")
        self._state.snapshot()
        names = [None if name is None else f"{name}.{_slug(seeds)}" for seeds in batch]
        for done, (seeds, own) in enumerate(zip(batch, names, strict=True)):
            self._state.progress("Expanding", done, len(batch))
            try:
                rows = self.expand(seeds, name=own, **choices).with_columns(error=pl.lit(None, pl.String))
            except UnknownWordError as error:
                rows = pl.DataFrame(schema=ROWS).clear(1).with_columns(error=pl.lit(str(error)))
            tables.append(rows.select(pl.lit(", ".join(seeds)).alias("seeds"), pl.all()))
        return pl.concat(tables)

    @whole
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

    @whole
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

    @whole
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
        snapshot = self._state.snapshot()
        if name is None or seeds or exclude or model:
            topic = self._topic(seeds, name, model=model, exclude=exclude)
            brief, rows = topic.brief, expand(topic).to_dicts()
        else:
            run = saved.find_run(self._state.folder, name)
            if "@" not in name and jobs.is_outdated(run, saved.load(self._state.folder, name), snapshot):
                self.expand(name=name)
                run = saved.find_run(self._state.folder, name)
            if run.corpus != snapshot.corpus.hash:
                log.warning("The corpus has changed since this run, so its counts are those of %s.", run.time)
            brief, rows = run.brief, run.rows
        return WRITERS[target](prepare(snapshot.build, name or _slug(brief.seeds), brief, rows, with_variants=variants))

    @whole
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
        snapshot = self._state.snapshot()
        cases = [
            (ExpansionSpec(seeds=listed(seeds)), evaluation.from_label(snapshot.corpus, wanted))
            for seeds, wanted in topics
        ]
        if name is not None:
            brief, corpus = saved.load(self._state.folder, name).brief(), snapshot.corpus
            cases.append(
                (brief, evaluation.from_label(corpus, label) if label else evaluation.from_judgements(corpus, brief))
            )
        if not cases:
            raise InputError(
                "Say what to measure: --seed with --label, a --topics file, or the --name of an expansion."
            )
        return evaluation.evaluate(snapshot, cases, methods or evaluation.METHODS, categories or {})

    def _topic(self, seeds: Sequence[str], name: str | None, *, create: bool = False, **choices: Any) -> Topic:
        expansion = None if name is None else saved.load(self._state.folder, name, create=create)
        brief = expansion.brief() if expansion and expansion.runs else ExpansionSpec(seeds=())
        choices |= {"seeds": listed(seeds), "exclude": listed(choices.get("exclude", ()))}
        given = {key: value for key, value in choices.items() if value is not None and value != ()}
        if seeds:  # Naming the seeds again states the whole brief, so that an exclusion can be dropped.
            brief = ExpansionSpec(seeds=(), judgements=brief.judgements)
        snapshot, brief, last = self._state.snapshot(), replace(brief, **given), self._last_topic
        if last is None or last.snapshot is not snapshot or last.brief != brief:
            last = self._last_topic = Topic(snapshot, brief)
        return last


def _slug(seeds: Sequence[str]) -> str:
    """Name an expansion after its seeds. Where that loses something, a hash keeps two such names apart."""
    plain = "_".join(seeds).lower().replace(" ", "-")
    slug = re.sub(r"[^\w-]", "", plain)[:24]
    return slug if slug == plain else f"{slug}-{zlib.crc32(plain.encode()):08x}"
