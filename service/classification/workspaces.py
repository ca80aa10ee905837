"""Take examples from a workspace's expansions, and give predictions back to its graph."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress, silent
from termweave.service.classification.classifier import Classifier
from termweave.service.classification.documents import Casework, read_documents
from termweave.service.classification.labels import key, listed
from termweave.service.compute.arrays import singletons

OTHER = "other"
_RELEVANT = 0.5
_IRRELEVANT = 0.1
_LEAD = 0.2
_MOST_A_CLASS = 1_000
_MOST_OTHERS = 4_000


def label_from_seeds(workspace: Casework, seeds: Mapping[str, Sequence[str]]) -> pl.DataFrame:
    """Return the workspace's documents, labelled by expanding each class's seed words, for `train`.

    A document is an example of a class if its relevance is at least 0.5, and 0.2 above that to any other class.
    One whose every relevance is under 0.1 is an example of `other`. The rest stay unlabelled.
    """
    if not seeds or any(isinstance(words, str) or not words or not name.strip() for name, words in seeds.items()):
        raise InputError("Give each class a name and a list of seed words, such as --seed space=orbit,rocket.")
    documents = read_documents(workspace).unique("hash", maintain_order=True).sort("hash")
    relevance = np.column_stack([_relevance(workspace, documents, words) for words in seeds.values()])
    ranked = np.sort(np.column_stack([relevance, np.zeros(documents.height)]), axis=1)
    best, clear = ranked[:, -1], (ranked[:, -1] >= _RELEVANT) & (ranked[:, -1] - ranked[:, -2] >= _LEAD)
    labels = np.full(documents.height, None)
    labels[np.flatnonzero(best < _IRRELEVANT)[:_MOST_OTHERS]] = OTHER
    for column, name in enumerate(seeds):
        rows = np.flatnonzero(clear & (relevance.argmax(axis=1) == column))
        if not len(rows):
            raise InputError(f"No document is clearly of the class {name!r}. Give it seeds that no other class shares.")
        labels[rows[:_MOST_A_CLASS]] = name.strip()
    return documents.with_columns(labels=singletons(pl.Series(labels.tolist(), dtype=pl.String)), guessed=True)


def label_from_judgements(workspace: Casework, names: Sequence[str]) -> pl.DataFrame:
    """Return the workspace's documents, labelled by the analyst's judgements on named expansions, for `train`.

    An accepted document is an example of its expansion. One that was rejected, and accepted by none, is `other`.
    """
    if isinstance(names, str) or not names or OTHER in map(key, names):
        raise InputError(f"Give a list of the names of expansions, none of them {OTHER!r}.")
    judged = pl.concat(
        workspace.judgements(name).filter(kind="document").with_columns(name=pl.lit(name)) for name in names
    )
    if empty := [name for name in names if name not in judged.filter("accepted")["name"]]:
        raise InputError(f"No document has been accepted for {listed(empty)}. Accept some with `termweave judge`.")
    accepted = pl.col("name").filter("accepted").unique().sort()
    verdicts = judged.group_by("hash").agg(judged=accepted)
    documents = read_documents(workspace).unique("hash", maintain_order=True)
    joined = documents.join(verdicts, on="hash", how="left", maintain_order="left")
    labels = pl.when(pl.col("judged").list.len() == 0).then(pl.lit([OTHER])).otherwise("judged").fill_null([])
    return joined.with_columns(labels=labels).drop("judged")


def annotate(
    workspace: Casework,
    classifier: Classifier,
    *,
    top: int = 1,
    min_score: float | None = None,
    progress: Progress = silent,
) -> pl.DataFrame:
    """Predict the workspace's documents, write `predicted` and `confidence` to their nodes, and return the rows."""
    rows = classifier.predict(workspace, top=top, min_score=min_score, progress=progress, **workspace.compute)
    workspace.annotate(rows.drop_nulls("label").unique("hash").select("hash", predicted="label", confidence="score"))
    return rows


def _relevance(workspace: Casework, documents: pl.DataFrame, seeds: Sequence[str]) -> np.typing.NDArray[np.float64]:
    """Return NaN for a near-duplicate, which triage leaves out, and which therefore gets no label."""
    found = workspace.triage(seeds, top=0).select("hash", "relevance").unique("hash")
    return documents.join(found, on="hash", how="left", maintain_order="left")["relevance"].to_numpy()
