"""Commands that train, apply and test classifiers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from termweave.cli.groups import group, with_groups
from termweave.cli.ingest import READ_OPTIONS
from termweave.cli.options import WORKSPACE
from termweave.cli.output import Format, emit
from termweave.cli.terminal import note, progress_line
from termweave.loaders.errors import InputError
from termweave.loaders.readers.options import ReadOptions
from termweave.service import classification
from termweave.service.classification.options import Cleaning, Method, TrainOptions

if TYPE_CHECKING:
    import polars as pl

    from termweave.service import Workspace
    from termweave.service.classification.documents import Source

app = typer.Typer(
    name="classify",
    help="Sort documents into classes, from a few examples, from many, or from seed words.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Files = Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="Default: the workspace's documents.")]
MinScore = Annotated[float | None, typer.Option(metavar="P", help="Abstain under this. Default: a little over chance.")]
EncoderName = Annotated[
    str | None, typer.Option(metavar="NAME", help="A Hugging Face model or its folder; for auto, also 'none'.")
]
Part = Literal["summary", "classes", "subclasses", "confusions", "top-n", "losses"]


def _train_options(
    method: Annotated[Method, typer.Option(help="auto chooses by the amount of data.")] = "auto",
    leave_out: Annotated[list[str] | None, typer.Option(metavar="CLASS", help="Train without it. Repeatable.")] = None,
    grow: Annotated[int, typer.Option(metavar="N", help="Rounds of adding confident predictions as examples.")] = 0,
    encoder: EncoderName = None,
    pretrained: Annotated[Path | None, typer.Option(metavar="DIR", help="ulmfit: a language model.")] = None,
    cleaning: Annotated[Cleaning, typer.Option(help="Neural methods: how text is prepared.")] = "published",
    epochs: Annotated[str, typer.Option(metavar="N,N", help="Neural methods: of each cycle.", show_default=False)] = "",
) -> TrainOptions:
    counts = epochs.replace(",", " ").split()
    if not all(count.isdecimal() for count in counts):
        raise InputError(f"--epochs takes whole numbers with commas between, such as 5,3; not {epochs!r}.")
    return TrainOptions(
        method=method,
        leave_out=tuple(leave_out or ()),
        grow=grow,
        encoder=encoder,
        pretrained=pretrained,
        cleaning=cleaning,
        epochs=tuple(map(int, counts)),
    )


@dataclass(frozen=True)
class _Labels:
    mapping: Annotated[Path | None, typer.Option(metavar="FILE", help="A table that renames or drops labels.")] = None
    sublabel_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of subclasses.")] = None
    unlabelled: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="More text to learn from. Default: the workspace.")
    ] = None
    no_unlabelled: Annotated[bool, typer.Option("--no-unlabelled", help="Do not read the workspace for it.")] = False

    def read(self, source: "Source", reading: ReadOptions) -> "pl.DataFrame":
        documents = classification.read_documents(source, reading, sublabel_column=self.sublabel_column)
        return classification.map_labels(documents, self.mapping) if self.mapping else documents

    def more_text(self, workspace: "Workspace", files: list[Path] | None) -> "Source | None":
        from termweave.loaders.readers.walk import check_paths
        from termweave.service.storage.folder import Folder

        if self.unlabelled:
            check_paths(self.unlabelled)
            return self.unlabelled
        wanted = files and not self.no_unlabelled and Folder(workspace.path).exists()
        return workspace if wanted and Folder(workspace.path).manifest().texts else None


TRAIN_OPTIONS = group(_train_options)
LABELS = group(_Labels)


def _command(function: Callable[..., None]) -> Callable[..., None]:
    return app.command()(with_groups(function))


@_command
def train(
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The file to save the model in.")],
    files: Files = None,
    seeds: Annotated[
        list[str] | None,
        typer.Option("--seed", metavar="CLASS=WORD,WORD", help="Find examples by expanding these. Repeatable."),
    ] = None,
    judgements: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Take examples from an expansion's judgements. Repeatable.")
    ] = None,
    options: TrainOptions = TRAIN_OPTIONS,
    labels: _Labels = LABELS,
    reading: ReadOptions = READ_OPTIONS,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Train a classifier on labelled documents, seed words or judgements."""
    from termweave.service.classification.archive import check_target
    from termweave.service.storage import outside
    from termweave.service.storage.folder import Folder

    check_target(out)
    if sum(map(bool, (files, seeds, judgements))) > 1:
        raise InputError("Give only one of FILE, --seed and --judgements. To seed a file's documents, ingest it first.")
    source: Source = files or workspace
    if seeds:
        source = classification.label_from_seeds(workspace, _classes(seeds))
    elif judgements:
        source = classification.label_from_judgements(workspace, judgements)
    options = replace(options, checkpoint=out.with_name(f"{out.name}.checkpoint"))
    documents, unlabelled = labels.read(source, reading), labels.more_text(workspace, files)
    with progress_line() as progress:
        classifier = classification.train(documents, options, unlabelled=unlabelled, reading=reading, progress=progress)
    classifier.save(out)
    has_read_workspace = unlabelled is workspace and classifier.about["unlabelled"]
    if has_read_workspace or not files:
        outside.note_file(Folder(workspace.path), out)
    if has_read_workspace:
        note(f"The model also learnt from the text in {workspace.path}; --no-unlabelled leaves that out.")
    emit(
        [classifier.about], form, brief=("method", "approach", "classes", "examples", "unlabelled", "training_seconds")
    )


@_command
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="What `classify train` saved.")],
    files: Files = None,
    top: Annotated[int, typer.Option(metavar="N", help="Add a ranking of this many classes; 0 is all.")] = 1,
    min_score: MinScore = None,
    write: Annotated[bool, typer.Option("--write", help="Write the predictions to the graph's documents.")] = False,
    encoder: EncoderName = None,
    reading: ReadOptions = READ_OPTIONS,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Label documents, with a score and the terms behind each label."""
    if write and files:
        raise InputError("--write labels the workspace's own documents. Ingest the files, and leave FILE out.")
    classifier = classification.Classifier.load(model, encoder=encoder)
    with progress_line() as progress:
        if write:
            rows = classification.annotate(workspace, classifier, top=top, min_score=min_score, progress=progress)
        else:
            source = files or workspace
            rows = classifier.predict(
                source, top=top, min_score=min_score, reading=reading, progress=progress, **workspace.compute
            )
    emit(rows if form == "json" else _flat(rows), form, brief=[name for name in rows.columns if name != "hash"])


@_command
def evaluate(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[MODEL] FILE", help="Without a model, --method is cross-validated."),
    ] = None,
    show: Annotated[Part, typer.Option(help="Which table to print.")] = "summary",
    plots: Annotated[Path | None, typer.Option(metavar="DIR", help="Draw the plots into this folder.")] = None,
    folds: Annotated[int, typer.Option(metavar="N", help="For cross-validation.")] = 5,
    min_score: MinScore = None,
    options: TrainOptions = TRAIN_OPTIONS,
    labels: _Labels = LABELS,
    reading: ReadOptions = READ_OPTIONS,
    workspace: "Workspace" = WORKSPACE,
    form: Format = "table",
) -> None:
    """Test a model on labelled documents, or a method by cross-validation."""
    from termweave.service.classification.archive import is_model

    files, classifier = paths or [], None
    if files and is_model(files[0]):
        if replace(options, encoder=None) != TrainOptions():
            raise InputError(f"{files[0]} is trained already. Leave out the model, or the options for training.")
        classifier, files = classification.Classifier.load(files[0], encoder=options.encoder), files[1:]
    documents = labels.read(files or workspace, reading)
    with progress_line() as progress:
        if classifier:
            result = classification.evaluate(classifier, documents, min_score=min_score, progress=progress)
        else:
            more = labels.more_text(workspace, files)
            result = classification.cross_validate(
                documents,
                options,
                folds=folds,
                unlabelled=more,
                min_score=min_score,
                reading=reading,
                progress=progress,
            )
    if show != "summary":
        emit(getattr(result, show.replace("-", "_")), form)
    elif form == "table":
        emit([{"figure": name, "value": value} for name, value in result.summary.items()], form)
    else:
        emit([result.summary], form)
    if plots:
        note(f"Drew {', '.join(map(str, result.plot(plots)))}.")


def _classes(seeds: list[str]) -> dict[str, list[str]]:
    """Read `CLASS=WORD,WORD`. Words without a class are named after the first."""
    classes: dict[str, list[str]] = {}
    for entry in seeds:
        name, _, listed = entry.rpartition("=")
        words = [word.strip() for word in listed.split(",") if word.strip()]
        classes.setdefault(name.strip() or "".join(words[:1]), []).extend(words)
    return classes


def _flat(rows: "pl.DataFrame") -> "pl.DataFrame":
    """Write lists as text, for tables and CSV."""
    import polars as pl

    entry = pl.concat_str(pl.element().struct.field("label", "score"), separator=" ", ignore_nulls=True)
    return rows.with_columns(pl.col("^ranking$").list.eval(entry)).with_columns(
        pl.col(pl.List(pl.String)).list.join("; ")
    )
