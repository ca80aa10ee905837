"""Routes that rank terms, expand seeds and hand the result on."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse

from termweave.service.api.workspace import Workspace
from termweave.service.expansion.options import DEFAULT_FIELD, Model, Target, Width
from termweave.service.graph.options import Engine, Method, StructureMethod
from termweave.service.web.routes.downloads import download, gathered_warnings
from termweave.service.web.routes.parameters import (
    Exclude,
    FocusFrom,
    Phrase,
    Rows,
    Seeds,
    SeedsFrom,
    Term,
    Top,
    Topic,
    TopQueries,
)

_FILES: dict[Target, tuple[str, str]] = {
    "lucene": ("queries.txt", "text/plain"),
    "elasticsearch": ("queries.json", "application/json"),
    "yara": ("queries.yar", "text/plain"),
    "csv": ("queries.csv", "text/csv"),
    "list": ("terms.txt", "text/plain"),
}


def router(workspace: Workspace) -> APIRouter:
    """Return the routes."""
    routes = APIRouter(tags=["expansion"])

    @routes.get("/rank")
    def rank(
        seeds: Seeds,
        exclude: Exclude,
        method: Literal[Method, StructureMethod] = "eigenvector",
        engine: Engine = "adjacency",
        top: Top = 20,
        seeds_from: SeedsFrom = None,
        focus_from: FocusFrom = None,
    ) -> Rows:
        """Rank the terms of the corpus, or of the seeds' documents: `term`, `score`, `documents`, `frequency`."""
        rows = workspace.rank(
            method, seeds=seeds, exclude=exclude, engine=engine, top=top, seeds_from=seeds_from, focus_from=focus_from
        )
        return rows.to_dicts()

    @routes.get("/expand")
    def expand(
        seeds: Seeds,
        exclude: Exclude,
        model: Model | None = None,
        width: Width | None = None,
        top: TopQueries = None,
        seeds_from: SeedsFrom = None,
        focus_from: FocusFrom = None,
    ) -> Rows:
        """Grow seeds into queries: `rank`, `query`, `score`, `hits`, `new`, `precision`, `paths`. Nothing is saved."""
        rows = workspace.expand(
            seeds, exclude=exclude, model=model, width=width, top=top, seeds_from=seeds_from, focus_from=focus_from
        )
        return rows.to_dicts()

    @routes.get("/explain")
    def explain(
        term: Term,
        topic: Topic,
        model: Model | None = None,
        width: Width | None = None,
        snippets: Annotated[int, Query(ge=1, le=100)] = 5,
    ) -> dict[str, Any]:
        """Give a term's counts, spellings and snippets and, with seeds or a name, its path and its score's parts."""
        return workspace.explain(term, **topic, model=model, width=width, snippets=snippets)

    @routes.get("/export", response_class=PlainTextResponse)
    def export(
        format: Target,
        topic: Topic,
        model: Model | None = None,
        width: Width | None = None,
        variants: bool = False,
        field: Phrase = DEFAULT_FIELD,
    ) -> Response:
        """Write an expansion for another tool. A `name` such as `fires@2` is that saved run.

        The header `termweave-warnings` is a JSON list that tells where that tool's hits will differ from `search`.
        """
        with gathered_warnings() as warnings:
            text = workspace.export(format, **topic, model=model, width=width, variants=variants, field=field)
        return download(text, *_FILES[format], warnings)

    @routes.get("/report", response_class=Response, responses={200: {"content": {"text/html": {}}}})
    def report(
        topic: Topic,
        model: Model | None = None,
        width: Width | None = None,
        top: TopQueries = None,
        snippets: Annotated[int, Query(ge=0, le=10)] = 2,
        title: Phrase | None = None,
    ) -> Response:
        """Write the report: one page that loads nothing."""
        page = workspace.report_html(**topic, model=model, width=width, top=top, snippets=snippets, title=title)
        return download(page, "report.html", "text/html")

    return routes
