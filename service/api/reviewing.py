"""The Python API for review, results, audits and the report."""

import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import polars as pl

from termweave.loaders.errors import InputError, StoreError
from termweave.service.analysis.results import Filters
from termweave.service.api.base import Base, Phrases, retry_on_rebuild
from termweave.service.build.snapshot import Snapshot
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import saved
from termweave.service.expansion.options import Grouping, Model, Order, Width
from termweave.service.expansion.spec import Kind
from termweave.service.expansion.topic import Topic, find_topic
from termweave.service.review import audit, found, judging, triage
from termweave.service.storage import outside
from termweave.service.storage.atomic import placing
from termweave.service.storage.folder import BusyError
from termweave.service.storage.settings import require_at_least, require_choice

log = logging.getLogger("termweave")


class Reviewing(Base):
    """The methods of `Workspace` that take verdicts and hand results on."""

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
        undone = judging.undo(self._folder, name, numbers, author)
        self._publish_verdicts()
        return judging.table(undone, saved.load(self._folder, name))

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

        `name@number` is asked as that run was.
        Each query quotes up to `snippets` documents; with 0 the page quotes none.
        """
        from termweave.service.report.page import render

        require_at_least("snippets", snippets, 0)
        is_expanded = bool(seeds) or name is not None
        if not is_expanded and (exclude or model or width or top is not None):
            raise InputError("--exclude, --model, --width and --top shape an expansion. Add a --seed or a --name.")
        is_revised = bool(seeds or exclude or model or width) or top is not None
        if name is None or is_revised:
            topic = self._topic(seeds, name, exclude, model=model, width=width, top=top)
        else:
            topic = self._handed_over(name)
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
    def repeat(self, path: str | os.PathLike[str]) -> pl.DataFrame:
        """Compute a report's queries again, by the verdicts and statements that it records. Nothing is saved.

        It is an error unless the documents and settings are the report's, and every row comes out the same.
        """
        from termweave.service.report.record import repeat

        return repeat(Path(path).expanduser(), self._graph.snapshot())

    def _handed_over(self, reference: str) -> Topic:
        run = saved.find_run(self._folder, reference)
        if "@" not in reference:
            return self._topic_of(replace(run.spec, judgements=saved.load(self._folder, reference).to_hand_over()))
        snapshot = self._graph.snapshot()
        if run.statements != snapshot.statements:
            snapshot = Snapshot(snapshot.corpus, snapshot.plain_build, run.statements)
        return find_topic(snapshot, run.spec)

    @retry_on_rebuild
    def _judge(self, name: str, verdicts: list[judging.Verdict], author: str | None) -> pl.DataFrame:
        if any(verdict.kind == "term" for verdict in verdicts) and not self._builds.ready():
            with suppress(BusyError):  # A verdict never waits for another process's build.
                self._builds.make({}, wait=False)
        corpus, build = self._builds.ready() or (Corpus(self._folder), None)
        rows = judging.table(judging.record(corpus, build, name, verdicts, author), saved.load(self._folder, name))
        if disputed := rows["disputed"].sum():
            log.warning("Another reviewer disagrees with %s of these. See `termweave judge --disputes`.", disputed)
        self._publish_verdicts()
        return rows

    def _publish_verdicts(self) -> None:
        """The verdicts are safe in the folder by now, so a server that fails must not make them look refused."""
        try:
            self._graph.publish(["expansions"])
        except StoreError as error:
            log.warning("That is recorded, but the graph will show it only after a later verdict or build. %s", error)
