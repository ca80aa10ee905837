"""Routes that draw and query the term network."""

from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from termweave.cypher import library
from termweave.loaders.errors import InputError
from termweave.service.analysis.network import DRAWN
from termweave.service.api.workspace import Workspace
from termweave.service.graph.options import Period
from termweave.service.report.layout import arrange
from termweave.service.report.result_drawing import draw_result
from termweave.service.web.routes.parameters import (
    MOST_ROWS,
    Body,
    Exclude,
    Phrase,
    Phrases,
    Rows,
    Seeds,
    Term,
    Text,
    Top,
)

Pixels = Annotated[int, Query(ge=200, le=4000, description="Of the drawing, in pixels.")]
Value = Annotated[int, Field(ge=-(2**53), le=2**53)] | Annotated[float, Field(allow_inf_nan=False)] | bool | Text


class Arguments(Body):
    """The values of a query's parameters."""

    parameters: dict[Phrase, Value] = Field({}, max_length=100)
    timeout: float = Field(10, gt=0, le=60, description="In seconds.")


class Cypher(Arguments):
    """One statement that only reads the graph."""

    cypher: Text = Field(examples=["MATCH (t:Term {workspace: $workspace}) RETURN t.text AS term LIMIT 5"])


class Result(Body):
    """What a Cypher statement returned, and the size of its drawing in pixels."""

    rows: Rows = Field(max_length=MOST_ROWS)
    width: int = Field(960, ge=200, le=4000)
    height: int = Field(640, ge=200, le=4000)


def router(workspace: Workspace) -> APIRouter:
    """Return the routes."""
    routes = APIRouter(tags=["graph"])

    @routes.get("/network")
    def network(
        terms: Annotated[Phrases, Query(alias="term", default_factory=list, description="Draw around these.")],
        paths: Annotated[Phrases, Query(alias="path", default_factory=list, description="Such as `fire > blaze`.")],
        seeds: Seeds,
        exclude: Exclude,
        top: Annotated[int, Query(ge=1, le=200, description="How many terms.")] = DRAWN,
        width: Pixels = 960,
        height: Pixels = 640,
    ) -> dict[str, Rows]:
        """Give the `nodes`, `edges`, path `steps` and `legend` of a drawing in which no label meets another."""
        network = workspace.network(terms, top=top, exclude=exclude, seeds=seeds)
        drawing = arrange(network, width, height, [path.split(" > ") for path in paths])
        return {name: table.to_dicts() for name, table in drawing._asdict().items()}

    @routes.post("/drawing")
    def drawing(body: Result) -> dict[str, Any]:
        """Lay out the `nodes` and `edges` that the rows of a Cypher result hold, and count the nodes `left_out`."""
        return draw_result(body.rows, body.width, body.height)

    @routes.get("/neighbours")
    def neighbours(term: Term, top: Top = 20) -> Rows:
        """List a term's strongest associates: each `term`, with the edge's `weight` and `npmi`."""
        return workspace.neighbours(term, top=top).to_dicts()

    @routes.get("/communities")
    def communities(top: Top = 20) -> Rows:
        """List the largest communities: `community`, `name`, `size` and main `terms`."""
        return workspace.communities(top=top).to_dicts()

    @routes.get("/trend")
    def trend(term: Term, exclude: Exclude, period: Period = "auto") -> Rows:
        """Count the `documents` that hold a term in each `period`, and their `share` of its `total`."""
        return workspace.trend(term, period, exclude=exclude).to_dicts()

    @routes.get("/rising")
    def rising(since: date | None = None, until: date | None = None, new: bool = False, top: Top = 20) -> Rows:
        """List the terms that a larger share of documents holds in a period than before it."""
        return workspace.rising(since=since, until=until, new=new, top=top).to_dicts()

    @routes.get("/shift")
    def shift(term: Term, since: date | None = None, until: date | None = None, top: Top = 20) -> Rows:
        """List the neighbours that a term gained and lost in a period."""
        return workspace.shift(term, since=since, until=until, top=top).to_dicts()

    @routes.get("/queries")
    def queries() -> Rows:
        """List the named queries and their parameters."""
        return [
            {
                "name": query.name,
                "summary": query.summary,
                "parameters": [vars(item) | {"type": item.type.__name__} for item in query.parameters.values()],
            }
            for query in library().values()
        ]

    @routes.post("/queries/{name}")
    def named_query(name: Phrase, body: Arguments) -> Rows:
        """Run a named query."""
        values: dict[str, Any] = body.parameters
        if not (isinstance(top := values.get("top", 1), int) and 1 <= top <= MOST_ROWS):
            raise InputError(f"top must be a whole number from 1 to {MOST_ROWS:,}, not {top!r}.")
        return _bounded(workspace.named_query(name, values, timeout=body.timeout))

    @routes.post("/query")
    def query(body: Cypher) -> Rows:
        """Run read-only Cypher. `$workspace` is bound to the `workspace` property of this graph's nodes."""
        return _bounded(workspace.query(body.cypher, body.parameters, timeout=body.timeout))

    return routes


def _bounded(rows: Rows) -> Rows:
    if len(rows) > MOST_ROWS:
        raise InputError(f"The query returns over {MOST_ROWS:,} rows. Add a LIMIT, or use `termweave query`.")
    return rows
