"""Commands that rank terms and expand seeds."""

from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from termweave.cli.build import SETTINGS
from termweave.cli.groups import group
from termweave.cli.ingest import READ_OPTIONS, Paths
from termweave.cli.options import GRAPH, WORKSPACE, Exclude, FocusFrom, Seeds, SeedsFrom, Top
from termweave.cli.output import Format, emit
from termweave.cli.terminal import note
from termweave.loaders.errors import InputError
from termweave.loaders.readers.options import ReadOptions
from termweave.service.expansion.options import Model, ModelOptions, Similarity, Width
from termweave.service.graph.options import Engine, Method, StructureMethod

if TYPE_CHECKING:
    import polars as pl

    from termweave.cli.options import Graph
    from termweave.service import Workspace

ModelName = Annotated[Model | None, typer.Option(help="1 to 4 are the published models. Default: auto.")]
WidthName = Annotated[Width | None, typer.Option(help="How far the topic reaches beyond the seeds. Default: medium.")]
SaveAs = Annotated[str | None, typer.Option("--name", metavar="NAME", help="Save the run under this name.")]


def _choices(
    model: ModelName = None,
    exclude: Exclude = None,
    width: WidthName = None,
    top: Annotated[int | None, typer.Option(metavar="N", help="The most queries; 0 is all. Default: 20.")] = None,
    centres: Annotated[int | None, typer.Option(metavar="N", help="Models 1-4: central terms. Default: 20.")] = None,
    tfidf_terms: Annotated[int | None, typer.Option(metavar="N", help="Model 1: TF-IDF terms. Default: 20.")] = None,
    neighbours: Annotated[int | None, typer.Option(metavar="N", help="Models 3-4: of each term. Default: 10.")] = None,
    depth: Annotated[int | None, typer.Option(metavar="N", help="Model 4: steps of recursion. Default: 2.")] = None,
    similarity: Annotated[Similarity | None, typer.Option(help="Models 3-4: S(i, j). Default: cosine.")] = None,
) -> dict[str, Any]:
    values = dict(locals())
    given = {field.name: values[field.name] for field in fields(ModelOptions) if values[field.name] is not None}
    if given and model in (None, "auto"):
        raise InputError(
            f"--{next(iter(given)).replace('_', '-')} belongs to the published models. Add --model 1, 2, 3 or 4."
        )
    if width and model not in (None, "auto"):
        raise InputError("--width belongs to the default model. Leave out --model.")
    options = ModelOptions(**given) if given else None
    return {"model": model, "exclude": exclude or (), "width": width, "top": top, "options": options}


CHOICES = group(_choices)


def run(
    paths: Paths,
    seeds: Seeds = None,
    name: SaveAs = None,
    choices: dict[str, Any] = CHOICES,
    reading: ReadOptions = READ_OPTIONS,
    settings: dict[str, Any] = SETTINGS,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Ingest, build and expand in one."""
    if not seeds and name is None and choices["model"] in (None, "auto"):
        raise InputError("Give a --seed: a word or phrase that marks what you are after.")
    workspace.ingest(*paths, options=reading)
    describe(workspace.build(**settings))
    show_expansion(workspace.expand(seeds or (), name=name, **choices), form, choices["model"])


def rank(
    method: Annotated[Literal[Method, StructureMethod], typer.Option(help="How to score terms.")] = "eigenvector",
    seeds: Seeds = None,
    exclude: Exclude = None,
    engine: Annotated[Engine, typer.Option(help="What computes whole-graph centrality.")] = "adjacency",
    top: Top = 20,
    seeds_from: SeedsFrom = None,
    focus_from: FocusFrom = None,
    workspace: "Graph" = GRAPH,
    form: Format = "table",
) -> None:
    """Rank the terms of the corpus, or of a seed's documents."""
    focus: dict[str, Any] = {
        "seeds": seeds or (),
        "exclude": exclude or (),
        "seeds_from": seeds_from,
        "focus_from": focus_from,
    }
    emit(workspace.rank(method, engine=engine, top=top, **focus), form)


def expand(
    seeds: Annotated[list[str] | None, typer.Argument(metavar="SEED...", help="Words or phrases.")] = None,
    name: SaveAs = None,
    batch: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Expand each line of seeds; commas part the seeds of a line.")
    ] = None,
    seeds_from: SeedsFrom = None,
    focus_from: FocusFrom = None,
    choices: dict[str, Any] = CHOICES,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Grow seed words into ranked search queries.

    With --name and no seeds, run that saved expansion again, steered by its judgements.
    """
    choices |= {"seeds_from": seeds_from, "focus_from": focus_from}
    if batch is None:
        show_expansion(workspace.expand(seeds or (), name=name, **choices), form, choices["model"])
        return
    from termweave.service.review.tables import read_seeds

    rows = workspace.expand_batch([*([seeds] if seeds else []), *read_seeds(batch)], name=name, **choices)
    for error in rows["error"].drop_nulls():
        note(error)
    if rows["error"].is_not_null().all() and len(rows):
        raise InputError(f"No document holds any of the seeds in {batch}.")
    show_expansion(rows, form, choices["model"])


def show_expansion(rows: "pl.DataFrame", form: str, model: str | None = None) -> None:
    """Print an expansion. The default model's paths are too wide for a table, and `explain` shows them."""
    if rows.is_empty() and model in (None, "auto"):
        note("No query would add more relevant documents than noise. Try a greater --width, or add seeds or documents.")
    elif rows.is_empty():
        note("The focus has too few terms to pair with its central ones. Lower --centres, or add documents.")
    columns = ["seeds", "rank", "query", "score", "hits", "new", *(() if model in (None, "auto") else ("path",))]
    if "precision_low" in rows.columns and rows["precision"].count():
        columns += ["precision", "precision_low", "precision_high"]
    if "alias_of" in rows.columns and rows["alias_of"].count():
        columns.append("alias_of")
    if form != "table" or len(rows):
        emit(rows.drop("paths") if form == "csv" else rows, form, brief=columns)


def describe(status: dict[str, Any]) -> None:
    """Say what a build holds."""
    counts = ("documents", "duplicates", "skipped", "terms", "edges")
    note(f"The workspace holds {', '.join(f'{status[name]:,} {name}' for name in counts)}.")


COMMANDS = (rank, expand)
