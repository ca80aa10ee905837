"""The Python API. Each method checks its arguments, takes one state of the workspace, and hands the work on."""

import functools
import logging
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Self, TypeVar, get_args

import polars as pl

from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.progress import Progress, silent
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.stores import named
from termweave.loaders.stores.overlay import parts_named
from termweave.service.analysis import change, export, rankings, trends
from termweave.service.analysis.focus import make_focus, matching
from termweave.service.analysis.names import describe
from termweave.service.analysis.network import DRAWN, Network, drawing, require_terms
from termweave.service.analysis.results import LABEL, Filters, search
from termweave.service.analysis.term_scores import TermScores
from termweave.service.api import removal
from termweave.service.build.current import CurrentBuild
from termweave.service.build.snapshot import Snapshot, by_term
from termweave.service.compute.workers import Workers
from termweave.service.corpus import predictions
from termweave.service.corpus.columns import with_columns
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import runs, saved
from termweave.service.expansion.expand import Expansion, expand, expand_each
from termweave.service.expansion.options import DEFAULT_FIELD, Grouping, Model, ModelOptions, Order, Target, Width
from termweave.service.expansion.spec import ExpansionSpec, Kind
from termweave.service.expansion.topic import Topic, find_topic
from termweave.service.graph.options import Engine, GraphFormat, Method, Period, StructureMethod
from termweave.service.review import audit, comparison, found, judging, triage
from termweave.service.storage import outside
from termweave.service.storage.atomic import placing
from termweave.service.storage.folder import BusyError, ChangedError, Folder
from termweave.service.storage.names import slug
from termweave.service.storage.settings import Settings, require_at_least, require_choice
from termweave.service.sync.embedded import EmbeddedGraph
from termweave.service.sync.server import ServerGraph

if TYPE_CHECKING:
    from termweave.service.corpus.ingest import IngestResult
    from termweave.service.review.evaluation import Evaluation

P = ParamSpec("P")
R = TypeVar("R")
Phrases = Sequence[str]

log = logging.getLogger("termweave")


def retry_on_rebuild(read: Callable[Concatenate["Workspace", P], R]) -> Callable[Concatenate["Workspace", P], R]:
    """Run a read again if the state was replaced or damaged under it, so that readers need no lock."""

    @functools.wraps(read)
    def retrying(self: "Workspace", /, *args: P.args, **kwargs: P.kwargs) -> R:
        while True:
            before = self._folder.manifest()
            try:
                return read(self, *args, **kwargs)
            except Exception as error:
                may_be_stale = isinstance(error, FileNotFoundError | ChangedError | StoreError)
                is_stale = may_be_stale and self._folder.manifest() != before
                if not is_stale and not self._builds.close_if_damaged():
                    raise

    return retrying


class Workspace:
    """One folder of documents, and everything built from them.

    The graph goes into an embedded file unless `neo4j` names a server. Credentials default to NEO4J_USERNAME,
    NEO4J_PASSWORD and NEO4J_DATABASE. Long steps run in `workers` processes, or on the Dask cluster at `scheduler`.
    Tables come back as Polars data frames; a `top` of 0 means all rows. Where a method takes a `name`, that saved
    expansion gives the judgements, and whatever else is not given.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        neo4j: str | None = None,
        username: str | None = None,
        password: str | None = None,
        database: str | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        progress: Progress = silent,
    ) -> None:
        self.path = Path(path).expanduser()
        self.compute: dict[str, Any] = {"workers": workers, "scheduler": scheduler}
        """Where long steps run, as keywords for `Classifier.predict`."""
        self._folder = Folder(self.path)
        self._builds = builds = CurrentBuild(self._folder, Workers(workers, scheduler), progress)
        self._graph = ServerGraph(builds, neo4j, username, database, password) if neo4j else EmbeddedGraph(builds)
        # An expansion is followed by questions about it.
        self._find_topic, self._expand = functools.lru_cache(1)(find_topic), functools.lru_cache(1)(expand)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the build and the graph store."""
        self._find_topic.cache_clear()
        self._expand.cache_clear()
        self._graph.close()
        self._builds.close()

    def ingest(self, *paths: str | os.PathLike[str], options: ReadOptions | None = None) -> "IngestResult":
        """Add the documents in files and folders, creating the workspace if need be."""
        from termweave.service.corpus.ingest import ingest

        files, builds = list(map(Path, paths)), self._builds
        return ingest(self._folder, files, options or ReadOptions(), workers=builds.workers, progress=builds.progress)

    def add(
        self,
        records: Iterable[Mapping[str, Any]] | pl.DataFrame,
        *,
        source: str = "python",
        options: ReadOptions | None = None,
    ) -> "IngestResult":
        """Add documents held in memory, such as `[{"id": "1", "text": "..."}]`."""
        from termweave.service.corpus.ingest import ingest_records

        return ingest_records(self._folder, records, options or ReadOptions(), source=source)

    def remove(self, source: str | None = None, *, yes: bool = False) -> int:
        """Remove a source, file or folder from the workspace and its graph. Return how many records went.

        Unless `yes`, it raises `LossError` where an analyst's work would go too. Without a source, it finishes the
        removals that were cut short.
        """
        self.close()
        return removal.remove(self._graph, source, yes=yes)

    @retry_on_rebuild
    def sources(self) -> pl.DataFrame:
        """List the sources, with how many records and distinct documents each holds."""
        return Corpus(self._folder).sources()

    @retry_on_rebuild
    def skipped(self) -> pl.DataFrame:
        """List the files and records that ingest could not use, with the reasons."""
        return Corpus(self._folder).skipped

    @retry_on_rebuild
    def documents(self) -> pl.DataFrame:
        """Return every occurrence with its title, text and other columns. Those of one text share a `hash`."""
        corpus = Corpus(self._folder)
        found = corpus.with_texts(corpus.occurrences, "title", "text")
        return with_columns(corpus, found.drop("part", "document"), found.with_row_index("occurrence"))

    @retry_on_rebuild
    def show(self, id: str) -> pl.DataFrame:
        """Return every occurrence with this id or hash, with its title, text and other columns."""
        corpus = Corpus(self._folder)
        found = corpus.with_texts(corpus.named(id), "title", "text")
        rows = found.select("id", "title", "source", "author", "date", LABEL, "file", "row", "hash", "text")
        return with_columns(corpus, rows, found)

    def build(self, *, take_over: bool = False, **settings: Any) -> dict[str, Any]:
        """Make the terms, graph, scores and vectors, load the store, and return `status`.

        The keywords are the fields of `Settings`. They are saved, and later builds keep them. With `take_over`,
        a folder that was moved or restored claims the graph that Neo4j holds of it.
        """
        if unknown := settings.keys() - asdict(Settings()).keys():
            raise InputError(f"{', '.join(sorted(unknown))} is no setting. They are: {', '.join(asdict(Settings()))}.")
        self._graph.build(settings, take_over=take_over)
        removal.finish_quietly(self._graph)
        return self.status()

    @property
    def settings(self) -> Settings:
        """The settings of the last build."""
        return Settings(**self._folder.manifest().settings)

    @retry_on_rebuild
    def status(self) -> dict[str, Any]:
        """Count what the workspace holds. The build's counts are None while it is missing or out of date."""
        corpus, build = self._builds.ready() or (Corpus(self._folder), None)
        missing = dict.fromkeys(
            ("passages", "terms", "edges", "near_duplicates", "without_terms", "languages", "encoder")
        )
        return corpus.counts() | (build.summary if build else missing) | self._graph.status()

    @retry_on_rebuild
    def search(self, /, query: str, *, top: int = 20, offset: int = 0, **filters: Any) -> pl.DataFrame:
        """Return the occurrences that match a query, best first, with snippets. The first `offset` are left out.

        The filters are `since` and `until` (dates, inclusive), and `source`, `label` and `language` (whole names).
        """
        require_at_least("top", top, 0)
        require_at_least("offset", offset, 0)
        return search(*self._builds.open(), query, top=top, offset=offset, filters=Filters(**filters))

    @retry_on_rebuild
    def rank(
        self,
        method: Method | StructureMethod = "eigenvector",
        *,
        seeds: Phrases = (),
        exclude: Phrases = (),
        engine: Engine = "adjacency",
        top: int = 20,
    ) -> pl.DataFrame:
        """Rank terms, in the documents that match the seeds or else in the whole corpus.

        In Neo4j, whole-corpus centrality is computed on the graph there, by `engine`, and written back to it.
        """
        is_whole_graph = not seeds and not exclude
        rankings.check(method, engine, top, is_whole_graph=is_whole_graph)
        snapshot = self._graph.snapshot()
        focus = make_focus(snapshot.build, seeds, exclude)
        if method == "pagerank" or method == "betweenness":
            scores = by_term(snapshot.build, *self.structure_scores(method))
        elif method == "eigenvector" and is_whole_graph:
            scores = self._graph.centrality(snapshot, engine)
        else:
            scores = rankings.RANKINGS[method](snapshot, focus)
        if self._builds.name() != snapshot.build.name:
            raise ChangedError("The workspace was rebuilt during the ranking. Try again.")
        return rankings.table(snapshot.build, focus, scores, top)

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
    ) -> pl.DataFrame:
        """Grow seed words into ranked queries: by default the top 20 of model "auto", at the medium width.

        With a `name`, save the run.
        """
        may_be_new = name is not None and (bool(seeds) or model is not None)
        earlier = None if may_be_new and not saved.path_of(self._folder, str(name)).exists() else name
        expansion = self._expansion(seeds, earlier, exclude, model=model, width=width, top=top, options=options)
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
        return explain(topic, self._expanded(topic, name) if topic.focus.seeds else None, term, snippets)

    @retry_on_rebuild
    def triage(
        self,
        /,
        seeds: Phrases = (),
        *,
        name: str | None = None,
        exclude: Phrases = (),
        by: Grouping = "document",
        new: bool = False,
        top: int = 20,
        **filters: Any,
    ) -> pl.DataFrame:
        """Rank unjudged documents, or sources or authors. `new` keeps what the seeds miss. Filters: see `search`."""
        require_choice("by", by, get_args(Grouping))
        require_at_least("top", top, 0)
        topic = self._topic(seeds, name, exclude)
        if by == "document":
            return triage.likeliest(topic, new=new, count=top, filters=Filters(**filters))
        return triage.by_origin(topic, by, new=new, count=top, filters=Filters(**filters))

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

    def judge(
        self,
        name: str,
        verdicts: Iterable[Sequence[Any]] | pl.DataFrame,
        *,
        author: str | None = None,
        settle: bool = False,
    ) -> pl.DataFrame:
        """Record verdicts such as `("term", "escrow", True)` or `("document", id, False)`, all of them or none.

        They steer the expansion's next run. The author defaults to the login name. With `settle` they end any dispute.
        The rows of `judgements`, also another workspace's, keep their own authors and times.
        """
        given = [verdict._replace(settles=verdict.settles or settle) for verdict in judging.verdicts_of(verdicts)]
        return self._judge(name, given, author)

    def undo(self, name: str, numbers: Sequence[int] = (), *, author: str | None = None) -> pl.DataFrame:
        """Withdraw judgements by number, or else the last one. They stay in the history."""
        return judging.table(judging.undo(self._folder, name, numbers, author), saved.load(self._folder, name))

    @retry_on_rebuild
    def judgements(self, name: str, *, history: bool = False) -> pl.DataFrame:
        """List the judgements in force or, with `history`, also those undone or overruled."""
        expansion = saved.load(self._folder, name)
        return judging.table(expansion.judgements if history else expansion.in_force(), expansion)

    @retry_on_rebuild
    def disputes(self, name: str) -> pl.DataFrame:
        """List each reviewer's verdict wherever reviewers disagree."""
        expansion = saved.load(self._folder, name)
        return judging.table(expansion.disputes(), expansion)

    @retry_on_rebuild
    def next_to_judge(
        self, name: str, *, kind: Kind = "document", order: Order = "doubtful", top: int = 1
    ) -> pl.DataFrame:
        """Return the documents or terms that would teach the most, the likeliest documents, or those of the audit."""
        require_choice("kind", kind, get_args(Kind))
        require_choice("order", order, get_args(Order) if kind == "document" else ("doubtful",))
        require_at_least("top", top, 0)
        if order == "audit":
            return audit.unjudged(Corpus(self._folder), saved.load(self._folder, name))[: top or None]
        if order == "likely":
            return self.triage(name=name, top=top)
        topic = self._topic((), name)
        if kind == "term":
            return triage.doubtful_terms(topic, self._expanded(topic, name).rows, top)
        return triage.most_doubtful(topic, top)

    @retry_on_rebuild
    def results(self, name: str, *, since_run: int | None = None, unseen: bool = False) -> pl.DataFrame:
        """List what the seeds and saved queries match, with the accepted documents and without the rejected ones.

        `since_run` keeps what that run did not match, and `unseen` what `mark_seen` has not been given.
        """
        return found.results(*self._builds.open(), name, since_run=since_run, unseen=unseen)

    def mark_seen(self, name: str, hashes: Iterable[str]) -> None:
        """Record that these documents of the `results` have been handed on."""
        saved.mark_seen(self._folder, name.partition("@")[0], hashes)

    @retry_on_rebuild
    def draw_audit(self, name: str, *, size: int = 300, seed: int = 0, author: str | None = None) -> pl.DataFrame:
        """Draw a random sample of the `results` and of the rest, to `judge` blind. A larger `size` adds to the last."""
        return audit.draw(self._topic((), name), name, size=size, seed=seed, author=author)

    @retry_on_rebuild
    def audit(self, name: str, *, want: float = audit.WANTED_RECALL) -> dict[str, Any]:
        """Give the last audit's `precision`, `recall` and number `missed`, with exact one-sided 95% bounds.

        `more_verdicts` is about how many more it would take for `recall_low` to reach `want`.
        """
        return audit.report(*self._builds.open(), saved.load(self._folder, name), want=want)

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

    @retry_on_rebuild
    def query(
        self, cypher: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """Run read-only Cypher. `$workspace` is bound to the `workspace` property of this graph's nodes."""
        return self._graph.store().query(cypher, parameters or {}, timeout=timeout)

    @retry_on_rebuild
    def named_query(
        self, name: str, parameters: Mapping[str, Any] | None = None, *, timeout: float = 60
    ) -> list[dict[str, Any]]:
        """Run a query of the library, which `termweave.cypher.library()` lists."""
        query, values = named.prepare(name, parameters or {})
        return named.run_named(self._graph.store(parts_named(query.text("embedded"))), name, values, timeout=timeout)

    def browser_query(self, name: str, parameters: Mapping[str, Any] | None = None) -> str:
        """Return a query of the library with its values written in, to paste into Neo4j Browser."""
        return named.for_browser(name, parameters or {}, self._graph.name())

    def annotate(self, table: pl.DataFrame) -> int:
        """Show `predicted` and `confidence` on the Document nodes that `hash` names, in place of any earlier ones.

        They are kept in the workspace, so they outlast rebuilds. Return how many of its documents the rows name.
        """
        count = predictions.save(Corpus(self._folder), table)
        self._graph.publish()
        return count

    def neighbourhood(self, term: str, *, top: int = 25) -> Any:
        """Return a term, its strongest neighbours and their edges in Neo4j as a `py2neo.Subgraph`."""
        return self._graph.server().neighbourhood(term, top=top)

    def unload(self) -> None:
        """Delete this workspace's graph from Neo4j, with what analysts added to its nodes."""
        self._graph.unload()

    @retry_on_rebuild
    def network(self, terms: Phrases = (), *, top: int = DRAWN, exclude: Phrases = ()) -> Network:
        """Return `nodes` and `edges` for a readable drawing, with fewer than three edges for each node.

        The nodes are those of `terms` that the graph has, then their strongest associates up to `top` nodes in all.
        Without `terms` they are the main terms of each community. Documents that hold one of `exclude` do not count.
        """
        return drawing(self._graph.snapshot(), terms, top, exclude)

    @retry_on_rebuild
    def communities(self, *, top: int = 20) -> pl.DataFrame:
        """List the `top` largest communities: `community`, `name`, `size`, and its ten main `terms`."""
        require_at_least("top", top, 0)
        snapshot = self._graph.snapshot()
        return describe(snapshot.build, snapshot.allowed)[: top or None]

    @retry_on_rebuild
    def structure_scores(self, method: StructureMethod) -> pl.DataFrame:
        """Return the `text` and `score` of each term that is not excluded, by PageRank or betweenness, best first.

        The scores are computed when first asked for, kept until the next build, and written to the Term nodes.
        """
        require_choice("method", method, get_args(StructureMethod))
        scores = self._scores(self._graph.snapshot()).scores(method)
        self._graph.publish()
        return scores.sort("score", "text", descending=[True, False])

    @retry_on_rebuild
    def trend(self, term: str, period: Period = "auto", *, exclude: Phrases = ()) -> pl.DataFrame:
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
        rows = change.rising(self._graph.snapshot(), since, until)
        return (rows.filter(change="new") if new else rows)[: top or None]

    @retry_on_rebuild
    def shift(self, term: str, *, since: date | None = None, until: date | None = None, top: int = 20) -> pl.DataFrame:
        """List the neighbours that a term gained (a positive `score`) and lost in a period, the surest change first."""
        require_at_least("top", top, 0)
        snapshot = self._graph.snapshot()
        return change.neighbour_changes(snapshot, int(require_terms(snapshot, [term])[0]), since, until)[: top or None]

    @retry_on_rebuild
    def frames(self, terms: Phrases = (), *, top: int | None = None, min_weight: int = 1) -> Network:
        """Return the terms and their co-occurrence edges of at least `min_weight`, as `nodes` and `edges`.

        That is the whole graph or, with `terms` or `top`, the part of it that `network` draws.
        """
        snapshot = self._graph.snapshot()
        return export.frames(snapshot, self._scores(snapshot), terms, top, min_weight)

    def to_networkx(self, terms: Phrases = (), *, top: int | None = None, min_weight: int = 1) -> Any:
        """Return what `frames` does as a `networkx.Graph`."""
        return export.to_networkx(self.frames(terms, top=top, min_weight=min_weight))

    @retry_on_rebuild
    def export_graph(
        self,
        path: str | os.PathLike[str],
        format: GraphFormat | None = None,
        *,
        terms: Phrases = (),
        top: int | None = None,
        min_weight: int = 1,
    ) -> dict[str, int]:
        """Write what `frames` returns, and count its `terms` and `edges`. The file's name may give the format.

        `parquet` and `neo4j` write a folder. `neo4j` is all that a load would write, for `neo4j-admin database import`.
        """
        target = Path(path).expanduser()
        format = format or export.format_of(target)
        require_choice("format", format, get_args(GraphFormat))
        if format != "neo4j":
            counts = export.write(self.frames(terms, top=top, min_weight=min_weight), target, format)
        elif terms or top is not None or min_weight != 1:
            raise InputError("--format neo4j writes the whole graph. Leave out --term, --top and --min-weight.")
        else:
            counts = self._graph.write_import_files(target)
        outside.note_file(self._folder, target)
        return counts

    @retry_on_rebuild
    def report_html(
        self,
        *,
        seeds: Phrases = (),
        name: str | None = None,
        exclude: Phrases = (),
        model: Model | None = None,
        width: Width | None = None,
        top: int | None = None,
        snippets: int = 2,
        title: str | None = None,
    ) -> str:
        """Return a page that describes the corpus and, given `seeds` or a `name`, an expansion. No run is saved.

        Each query quotes up to `snippets` documents; with 0 the page quotes none.
        """
        from termweave.service.report.page import render

        require_at_least("snippets", snippets, 0)
        is_expanded = bool(seeds) or name is not None
        if not is_expanded and (exclude or model or width or top is not None):
            raise InputError("--exclude, --model, --width and --top shape an expansion. Add a --seed or a --name.")
        topic = self._topic(seeds, name, exclude, model=model, width=width, top=top)
        expansion = self._expanded(topic, name) if is_expanded else None
        return render(topic, expansion, self._scores(topic.snapshot), name=name, snippets=snippets, title=title)

    def report(self, path: str | os.PathLike[str], **choices: Any) -> Path:
        """Write `report_html` with these `choices` to one file that loads nothing, and return its path."""
        target = Path(path).expanduser()
        if target.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"The report is a web page, so give it a name that ends in .html, not {target.name!r}.")
        with placing(target) as draft:
            draft.write_text(self.report_html(**choices), encoding="utf-8")
        outside.note_file(self._folder, target)
        return target

    @retry_on_rebuild
    def _judge(self, name: str, verdicts: list[judging.Verdict], author: str | None) -> pl.DataFrame:
        if any(verdict.kind == "term" for verdict in verdicts) and not self._builds.ready():
            with suppress(BusyError):  # A verdict never waits for another process's build.
                self._builds.make({}, wait=False)
        corpus, build = self._builds.ready() or (Corpus(self._folder), None)
        rows = judging.table(judging.record(corpus, build, name, verdicts, author), saved.load(self._folder, name))
        if disputed := rows["disputed"].sum():
            log.warning("Another reviewer disagrees with %s of these. See `termweave judge --disputes`.", disputed)
        return rows

    def _topic(self, seeds: Phrases, name: str | None, exclude: Phrases = (), **choices: Any) -> Topic:
        earlier = ExpansionSpec() if name is None else saved.load(self._folder, name).spec()
        spec = earlier.revised(seeds, exclude, **choices)
        return replace(self._find_topic(self._graph.snapshot(), spec.before_documents()), spec=spec)

    def _expansion(self, seeds: Phrases, name: str | None, exclude: Phrases = (), **choices: Any) -> Expansion:
        return self._expanded(self._topic(seeds, name, exclude, **choices), name)

    def _expanded(self, topic: Topic, name: str | None) -> Expansion:
        history = [] if name is None else saved.runs_up_to(self._folder, name)
        return self._expand(topic, runs.queries_to_keep(history, topic.spec, topic.snapshot.corpus.hash))

    def _scores(self, snapshot: Snapshot) -> TermScores:
        return TermScores(self._builds.derived, snapshot.build, snapshot.allowed)
