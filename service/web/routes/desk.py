"""Routes that each fill one part of a screen of the explorer."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from termweave.service.api.workspace import Workspace
from termweave.service.expansion.options import Among, Model, Order, Width
from termweave.service.web.routes.parameters import MOST_PHRASES, Body, Filters, Name, Phrase, Phrases, Text, Topic

PageSize = Annotated[int, Query(ge=1, le=200, description="How many rows.")]
Offset = Annotated[int, Query(ge=0, le=2**31, description="How many rows to pass over.")]
Answer = dict[str, Any]


class Choices(Body):
    """What an expansion is asked besides its seeds."""

    exclude: Phrases | None = None
    model: Model | None = None
    width: Width | None = None


class Seeded(Choices):
    """An expansion that may not be saved yet."""

    seeds: Annotated[list[Phrase], Field(min_length=1, max_length=MOST_PHRASES)]


def router(workspace: Workspace) -> APIRouter:
    """Return the routes."""
    routes = APIRouter(tags=["desk"])

    @routes.get("/hits")
    def hits(
        query: Text,
        filters: Filters,
        name: Name = None,
        among: Among | None = None,
        top: PageSize = 20,
        offset: Offset = 0,
    ) -> Answer:
        """Count a search's hits, and give some. In a `title` or `snippet`, every second string is a match."""
        return workspace.hits(query, name=name, among=among, top=top, offset=offset, **vars(filters))

    @routes.get("/read")
    def read(id: Text, query: Text | None = None, name: Name = None) -> Answer:
        """Give a document with what `query` matches marked, its `verdict` under `name`, and its `places`."""
        return workspace.read(id, query=query, name=name)

    @routes.get("/outline")
    def outline(topic: Topic, model: Model | None = None, width: Width | None = None) -> Answer:
        """Describe the expansion with this name or these seeds, and its verdicts. Its `name` is null until saved."""
        return workspace.outline(**topic, model=model, width=width)

    @routes.get("/proposals")
    def proposals(topic: Topic, model: Model | None = None, width: Width | None = None) -> Answer:
        """Give today's queries as `rows`, and any `note` on them. Nothing is saved."""
        return workspace.proposals(**topic, model=model, width=width)

    @routes.post("/keep")
    def keep(body: Seeded) -> Answer:
        """Give the `name` of the expansion of these seeds. If none is saved, save one with these choices."""
        return {"name": workspace.keep(body.seeds, exclude=body.exclude or (), model=body.model, width=body.width)}

    @routes.post("/expansions/{name}/revise")
    def revise(name: Phrase, body: Choices) -> Answer:
        """Save a run with the given choices in place of the last, and give its number as `run`."""
        return {"run": workspace.revise(name, exclude=body.exclude, model=body.model, width=body.width)}

    @routes.get("/queue")
    def queue(topic: Topic, order: Order = "likely", top: PageSize = 1) -> Answer:
        """Give the next documents to judge and, in an audit, how many are `left`."""
        return workspace.queue(**topic, order=order, top=top)

    @routes.get("/found")
    def found(
        topic: Topic,
        model: Model | None = None,
        width: Width | None = None,
        since_run: Annotated[int | None, Query(ge=1, description="Only what that run did not find.")] = None,
        top: PageSize = 20,
        offset: Offset = 0,
    ) -> Answer:
        """Give a page of the found set of today's queries or, for a `name` such as `fires@2`, of that run."""
        return workspace.found(**topic, model=model, width=width, since_run=since_run, top=top, offset=offset)

    @routes.get("/judged")
    def judged(name: Phrase, accepted: bool, top: PageSize = 20, offset: Offset = 0) -> Answer:
        """Give a page of the accepted or the rejected documents, the latest first."""
        return workspace.judged(name, accepted=accepted, top=top, offset=offset)

    return routes
