"""Commands that build a workspace and describe it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from termweave.cli.groups import group
from termweave.cli.options import WORKSPACE
from termweave.cli.output import Format, emit
from termweave.service.storage.settings import AUTO_ENCODER, ENGLISH_MODEL, NO_ENCODER, Scope, Tagging

if TYPE_CHECKING:
    from termweave.service import Workspace


def _settings(
    scope: Annotated[Scope | None, typer.Option(help="Where two terms co-occur. At first: window.")] = None,
    window: Annotated[int | None, typer.Option(metavar="N", help="Fewer than N terms apart. At first: 5.")] = None,
    min_documents: Annotated[
        int | None, typer.Option(metavar="N", help="Documents that a term needs. At first 0: 1 to 5, by corpus size.")
    ] = None,
    stop_words: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Words and phrases to leave out, one a line. Replaces the last list."),
    ] = None,
    pos: Annotated[
        str | None, typer.Option(metavar="TAGS", help="Some of NOUN,PROPN,VERB,ADJ,ADV. At first: NOUN,PROPN.")
    ] = None,
    tagging: Annotated[
        Tagging | None, typer.Option(help="Tag samples of each word, or every token. At first: sample.")
    ] = None,
    spacy_model: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"A spaCy pipeline or its folder. At first: {ENGLISH_MODEL}.")
    ] = None,
    phrases: Annotated[bool | None, typer.Option(help="Make terms of recurring phrases. At first: on.")] = None,
    count_repeats: Annotated[
        bool | None, typer.Option(help="Count reposts, quotes and footers every time. At first: off.")
    ] = None,
    dimensions: Annotated[int | None, typer.Option(metavar="N", help="Of Word2Vec. At first: 100.")] = None,
    epochs: Annotated[int | None, typer.Option(metavar="N", help="Of Word2Vec. At first 0: by corpus size.")] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME", help="A sentence encoder, its folder, or none. At first: auto.")
    ] = None,
) -> dict[str, Any]:
    given = {name: value for name, value in locals().items() if value is not None}
    if stop_words:
        from termweave.loaders.readers.lists import read_lines

        given["stop_words"] = read_lines(stop_words)
    if pos is not None:
        given["pos"] = pos.split(",")
    for name, model in (("spacy_model", spacy_model), ("encoder", encoder)):
        if model and model not in (AUTO_ENCODER, NO_ENCODER) and Path(model).is_dir():
            given[name] = str(Path(model).resolve())  # Later builds may start in another folder.
    return given


SETTINGS = group(_settings)


def build(
    settings: dict[str, Any] = SETTINGS,
    full: Annotated[
        bool, typer.Option("--full", help="Learn every vector anew, also after only a few more documents.")
    ] = False,
    take_over: Annotated[
        bool, typer.Option("--take-over", help="Claim the graph in Neo4j for a folder that was moved or restored.")
    ] = False,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Make the terms, graph, scores and vectors, and load Neo4j if it is named.

    The workspace keeps these settings: a later build changes only those that it names.
    """
    emit([workspace.build(full=full, take_over=take_over, **settings)], form)


def status(workspace: "Workspace" = WORKSPACE, form: Format = "table") -> None:
    """Count the documents, terms and edges."""
    emit([workspace.status()], form)


COMMANDS = (build, status)
