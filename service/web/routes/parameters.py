"""Parameters that several routes take. Each has a limit, so that no request can ask for unbounded work."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any

from fastapi import Depends, Query
from pydantic import BaseModel, ConfigDict, Field

MOST_ROWS = 10_000
MOST_QUERIES = 200
MOST_PHRASES = 100

Rows = list[dict[str, Any]]
Phrase = Annotated[str, Field(min_length=1, max_length=300)]
Phrases = Annotated[list[Phrase], Field(max_length=MOST_PHRASES)]
Text = Annotated[str, Field(min_length=1, max_length=10_000)]

Top = Annotated[int, Query(ge=1, le=MOST_ROWS, description="How many rows.")]
TopQueries = Annotated[int | None, Query(ge=1, le=MOST_QUERIES, description="The most queries. Default: 20.")]
Term = Annotated[Phrase, Query(description="A word or phrase.")]
Seeds = Annotated[Phrases, Query(alias="seed", default_factory=list, description="A word or phrase. Repeatable.")]
Exclude = Annotated[Phrases, Query(default_factory=list, description="Leave out documents that hold this. Repeatable.")]
Author = Annotated[Phrase | None, Field(description="Default: the login name of whoever runs the service.")]
SeedsFrom = Annotated[Text | None, Field(description="Cypher that gives the seeds.")]
FocusFrom = Annotated[Text | None, Field(description="Cypher that gives documents, in place of those of seeds.")]
Name = Annotated[Phrase | None, Query(description="A saved expansion, in place of seeds.")]


class Body(BaseModel):
    """A request's JSON. A misspelt field is an error."""

    model_config = ConfigDict(extra="forbid")


def _topic(seeds: Seeds, exclude: Exclude, name: Name = None) -> dict[str, Any]:
    return {"seeds": seeds, "exclude": exclude, "name": name}


@dataclass
class _Filters:
    since: date | None = None
    until: date | None = None
    source: Text | None = None
    author: Text | None = None
    label: Text | None = None
    language: Phrase | None = None


Topic = Annotated[dict[str, Any], Depends(_topic)]
Filters = Annotated[_Filters, Depends()]
