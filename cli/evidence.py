"""Commands that justify, use and measure an expansion."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from termweave.cli.expand import ModelName, WidthName
from termweave.cli.graph import export_graph
from termweave.cli.options import WORKSPACE, Exclude, Name, Seeds, Top
from termweave.cli.output import Format, emit, write
from termweave.cli.search import FILTERS
from termweave.loaders.errors import InputError
from termweave.service.expansion.options import DEFAULT_FIELD, Grouping, Target

if TYPE_CHECKING:
    from termweave.service import Workspace

_ORIGIN = (
    "source",
    "author",
    "score",
    "documents",
    "copies",
    "with_seeds",
    "relevant",
    "relevant_low",
    "relevant_high",
)


def explain(
    term: Annotated[str, typer.Argument(help="A word or phrase.")],
    seeds: Seeds = None,
    name: Name = None,
    model: ModelName = None,
    exclude: Exclude = None,
    width: WidthName = None,
    snippets: Annotated[int, typer.Option(metavar="N", help="How many to show; 0 is all.")] = 5,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Show the evidence for a term.

    With --seed or --name, that includes its path from the seeds and each signal's share of its score.
    """
    evidence = workspace.explain(
        term, seeds=seeds or (), name=name, model=model, exclude=exclude or (), width=width, snippets=snippets
    )
    if form != "table":
        emit([evidence], form)
        return
    emit([{key: value for key, value in evidence.items() if not isinstance(value, list)}], form)
    for key, value in evidence.items():
        if isinstance(value, list) and value:
            title = key.replace("_", " ").capitalize()
            if isinstance(value[0], str):
                write(f"\n{title}: {(' > ' if key == 'path' else ', ').join(value)}\n")
            else:
                write(f"\n{title}\n")
                emit(value, form)


def triage(
    seeds: Seeds = None,
    name: Name = None,
    exclude: Exclude = None,
    by: Annotated[Grouping, typer.Option(help="What to rank.")] = "document",
    new: Annotated[bool, typer.Option("--new", help="Only what the seeds miss.")] = False,
    top: Top = 20,
    filters: dict[str, Any] = FILTERS,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Rank unjudged documents, sources or authors by relevance to an expansion."""
    rows = workspace.triage(seeds or (), name=name, exclude=exclude or (), by=by, new=new, top=top, **filters)
    emit(rows, form, brief=("id", "why", "snippet") if by == "document" else _ORIGIN)


def export(
    seeds: Seeds = None,
    name: Name = None,
    model: ModelName = None,
    exclude: Exclude = None,
    width: WidthName = None,
    target: Annotated[Literal[Target, "neo4j"], typer.Option("--format", help="What to write.")] = "lucene",
    variants: Annotated[
        bool, typer.Option("--variants", help="Add the spelling variants that `explain` shows.")
    ] = False,
    field: Annotated[
        str, typer.Option(metavar="NAME", help="The field that Lucene or Elasticsearch searches.")
    ] = DEFAULT_FIELD,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The new folder that --format neo4j fills.")] = None,
    workspace: "Workspace" = WORKSPACE,
) -> None:
    """Write an expansion for Lucene, Elasticsearch, YARA or a spreadsheet.

    With --format neo4j, write the whole graph for neo4j-admin's importer, as export-graph does.
    """
    if target == "neo4j":
        if out is None or seeds or name or model or exclude or width or variants or field != DEFAULT_FIELD:
            raise InputError("--format neo4j writes the whole graph. Give it --out DIR, and no other option.")
        export_graph(out, target, workspace=workspace)
        return
    if out is not None:
        raise InputError(f"--format {target} prints its result. Leave out --out, and write `> {out}` to keep it.")
    write(
        workspace.export(
            target,
            seeds=seeds or (),
            name=name,
            model=model,
            exclude=exclude or (),
            width=width,
            variants=variants,
            field=field,
        )
    )


def evaluate(
    seeds: Annotated[
        list[str] | None, typer.Option("--seed", metavar="TERM", help="Each is measured by itself.")
    ] = None,
    label: Annotated[
        str | None, typer.Option("--label", metavar="NAME", help="The label of the relevant documents.")
    ] = None,
    topics: Annotated[Path | None, typer.Option(metavar="FILE", help="A CSV with the columns seed and label.")] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="An expansion: against --label, or its judgements.")
    ] = None,
    methods: Annotated[
        list[str] | None, typer.Option("--method", metavar="M", help="A model or ranking. Default: all.")
    ] = None,
    categories: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV with the columns term and category.")
    ] = None,
    table: Annotated[
        Literal["summary", "seeds", "classes", "categories"] | None,
        typer.Option(help="What to print. Default: summary."),
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the measures: .png, .svg or .pdf.")] = None,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Measure every method side by side, against labels or judgements."""
    from termweave.service.review.tables import read_pairs

    if seeds and label is None:
        raise InputError("Give the --label of the documents that the seeds should find.")
    pairs = [(seed, label or "") for seed in seeds or ()] + (read_pairs(topics, "seed", "label") if topics else [])
    evaluation = workspace.evaluate(
        [([seed], wanted) for seed, wanted in pairs],
        name=name,
        label=label,
        methods=methods or (),
        categories=dict(read_pairs(categories, "term", "category")) if categories else None,
    )
    if plot:
        evaluation.plot(plot)
    emit(getattr(evaluation, table or ("categories" if categories else "summary")), form)


COMMANDS = (explain, triage, export, evaluate)
