"""Classification over HTTP. Models are kept by name inside the workspace; a caller never gives a path."""

import threading
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import fastapi
import polars as pl
from pydantic import BaseModel, ConfigDict, Field

from termweave.loaders.errors import InputError
from termweave.service import classification
from termweave.service.api.workspace import Workspace
from termweave.service.classification import archive
from termweave.service.classification.options import Method, TrainOptions
from termweave.service.storage.folder import MODELS, Folder
from termweave.service.storage.settings import NO_ENCODER

_SUFFIX = ".model"

Name = Annotated[str, fastapi.Path(pattern=r"^[a-z0-9][a-z0-9_-]{0,63}$", description="Lower case, digits, - and _.")]


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid")
    documents: list[dict[str, Any] | str] | None = Field(None, description="Records. Default: the workspace's.")
    sublabel_column: str | None = None


class TrainRequest(_Body):
    """Examples come from `documents`, `seeds` or `judgements`, or else from the workspace's labels."""

    seeds: dict[str, list[str]] | None = None
    judgements: list[str] | None = None
    method: Method = "auto"
    leave_out: list[str] = []
    grow: int = Field(0, ge=0, le=20)
    encoder: bool = Field(True, description="Whether auto uses the sentence encoder.")
    unlabelled: bool = Field(True, description="Whether the workspace serves as unlabelled text.")


class EvaluateRequest(_Body):
    """Labelled documents to test on."""

    min_score: float | None = None


class PredictRequest(EvaluateRequest):
    """Documents to label."""

    top: int = 1
    write: bool = Field(False, description="Write the predictions to the graph's documents.")


def router(workspace: Workspace) -> fastapi.APIRouter:
    """Return the routes under /classifiers."""
    routes, training = fastapi.APIRouter(prefix="/classifiers", tags=["classification"]), threading.Lock()
    folder = workspace.path / MODELS

    @lru_cache(maxsize=2)
    def loaded(path: Path, _version: tuple[int, int]) -> "classification.Classifier":
        return classification.Classifier.load(path)

    def model(name: str) -> "classification.Classifier":
        path = folder / f"{name}{_SUFFIX}"
        if not path.is_file():
            raise fastapi.HTTPException(404, f"There is no classifier {name!r}. Train it first.")
        return loaded(path, (path.stat().st_ino, path.stat().st_mtime_ns))

    def documents(body: _Body) -> pl.DataFrame:
        # A bare string is a text here, never the name of a file.
        records = [{"text": item} if isinstance(item, str) else item for item in body.documents or ()]
        source = workspace if body.documents is None else records
        blanks = isinstance(body, PredictRequest)
        return classification.read_documents(source, sublabel_column=body.sublabel_column, blanks=blanks)

    @routes.get("")
    def classifiers() -> list[dict[str, Any]]:
        """List the trained classifiers."""
        paths = sorted(folder.glob(f"*{_SUFFIX}"))
        return [{"name": path.stem, **archive.read(path, values_only=True)["about"]} for path in paths]

    @routes.post("/{name}/train")
    def train(name: Name, body: TrainRequest) -> dict[str, Any]:
        """Train a classifier, replacing any of that name. One is trained at a time."""
        with training:
            manifest = Folder(workspace.path).manifest()
            if sum(given is not None for given in (body.documents, body.seeds, body.judgements)) > 1:
                raise InputError("Give only one of documents, seeds and judgements.")
            if body.seeds is not None:
                examples = classification.label_from_seeds(workspace, body.seeds)
            elif body.judgements is not None:
                examples = classification.label_from_judgements(workspace, body.judgements)
            else:
                examples = documents(body)
            encoder = None if body.encoder or body.method != "auto" else NO_ENCODER
            options = TrainOptions(method=body.method, leave_out=tuple(body.leave_out), grow=body.grow, encoder=encoder)
            unlabelled = workspace if body.unlabelled and body.documents and manifest.texts else None
            classifier = classification.train(examples, options, unlabelled=unlabelled)
            folder.mkdir(mode=0o700, exist_ok=True)
            classifier.save(folder / f"{name}{_SUFFIX}")
            return {"name": name, **classifier.about}

    @routes.post("/{name}/predict")
    def predict(name: Name, body: PredictRequest) -> list[dict[str, Any]]:
        """Label documents."""
        if not body.write:
            where = workspace.compute if body.documents is None else {}
            return model(name).predict(documents(body), top=body.top, min_score=body.min_score, **where).to_dicts()
        if body.documents is not None:
            raise InputError("Only the workspace's own documents are in the graph. Leave out documents, or write.")
        return classification.annotate(workspace, model(name), top=body.top, min_score=body.min_score).to_dicts()

    @routes.post("/{name}/evaluate")
    def evaluate(name: Name, body: EvaluateRequest) -> dict[str, Any]:
        """Test a classifier on labelled documents."""
        result = classification.evaluate(model(name), documents(body), min_score=body.min_score)
        tables = {part: getattr(result, part).to_dicts() for part in ("classes", "subclasses", "confusions", "top_n")}
        return {"summary": result.summary, **tables, "losses": result.losses}

    return routes
