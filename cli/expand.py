"""Commands that rank terms and expand seeds."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from termweave.cli.build import SETTINGS
from termweave.cli.groups import group
from termweave.cli.ingest import READ_OPTIONS, Paths
from termweave.cli.options import WORKSPACE, Exclude, Neo4j, Top, WorkspacePath, open_workspace
from termweave.cli.output import Format, emit
from termweave.cli.terminal import note
from termweave.loaders.readers.options import ReadOptions
from termweave.service.expansion.options import Engine, Method, Model, ModelOptions, Similarity

if TYPE_CHECKING:
    from termweave.service import Workspace

ModelName = Annotated[Model, typer.Option(help="1 to 4 are the published models.")]
Seeds = Annotated[list[str] | None, typer.Option("--seed", metavar="TERM", help="A word or phrase. Repeatable.")]


def _model_options(
    centres: Annotated[
        int, typer.Option(metavar="N", help="Models 1-4: the most central terms.")
    ] = ModelOptions.centres,
    tfidf_terms: Annotated[
        int, typer.Option(metavar="N", help="Model 1: top TF-IDF terms.")
    ] = ModelOptions.tfidf_terms,
    neighbours: Annotated[int, typer.Option(metavar="N", help="Models 3-4: of each term.")] = ModelOptions.neighbours,
    depth: Annotated[int, typer.Option(metavar="N", help="Model 4: steps of recursion.")] = ModelOptions.depth,
    similarity: Annotated[Similarity, typer.Option(help="Models 3-4: S(i, j).")] = ModelOptions.similarity,
) -> ModelOptions:
    return ModelOptions(**locals())


def _demo_workspace(
    path: WorkspacePath = Path("termweave-demo"), neo4j: Neo4j = None
) -> AbstractContextManager["Workspace"]:
    return open_workspace(path, neo4j)


MODEL_OPTIONS = group(_model_options)
DEMO_WORKSPACE = group(_demo_workspace)


def demo(workspace: "Workspace" = DEMO_WORKSPACE, form: Format = "table") -> None:
    """Run the main job on 300 news stories."""
    from termweave.service.demo import SEED, ingest_demo

    ingest_demo(workspace)
    _describe(workspace.build())
    note(f"Queries that find what the seed {SEED!r} misses:")
    emit(workspace.expand([SEED]), form)
    note(f"Try: termweave search {SEED} --workspace {workspace.path}")


def run(
    paths: Paths,
    seeds: Seeds = None,
    model: ModelName = "auto",
    exclude: Exclude = None,
    top: Top = 20,
    reading: ReadOptions = READ_OPTIONS,
    settings: dict[str, Any] = SETTINGS,
    options: ModelOptions = MODEL_OPTIONS,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Ingest, build and expand in one."""
    workspace.ingest(*paths, options=reading)
    _describe(workspace.build(**settings))
    emit(workspace.expand(seeds or (), model=model, exclude=exclude or (), top=top, options=options), form)


def rank(
    method: Annotated[Method, typer.Option(help="How to score terms.")] = "eigenvector",
    seeds: Seeds = None,
    exclude: Exclude = None,
    engine: Annotated[Engine, typer.Option(help="What computes whole-graph centrality.")] = "adjacency",
    top: Top = 20,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Rank the terms of the corpus, or of a seed's documents."""
    emit(workspace.rank(method, seeds=seeds or (), exclude=exclude or (), engine=engine, top=top), form)


def expand(
    seeds: Annotated[list[str] | None, typer.Argument(metavar="SEED...", help="Words or phrases.")] = None,
    model: ModelName = "auto",
    exclude: Exclude = None,
    top: Top = 20,
    options: ModelOptions = MODEL_OPTIONS,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Grow seed words into ranked search queries."""
    emit(workspace.expand(seeds or (), model=model, exclude=exclude or (), top=top, options=options), form)


def _describe(status: dict[str, Any]) -> None:
    counts = ("documents", "duplicates", "skipped", "terms", "edges")
    note(f"The workspace holds {', '.join(f'{status[name]:,} {name}' for name in counts)}.")
