"""What a saved classifier holds of the documents that it learnt from."""

from pathlib import Path

import numpy as np
import polars as pl

from termweave.service.classification import archive
from termweave.service.classification.features import READABLE
from termweave.service.classification.splits import fingerprints
from termweave.service.classification.texts import Texts


def words_learnt(model: Path, documents: pl.DataFrame) -> set[str]:
    """Return a model's words and pairs of words, if these `documents` (title, text) may have given it any."""
    parts = archive.read(model)
    were_examples = np.isin(parts["seen"], fingerprints(Texts(documents).words)).any()
    if not were_examples and not parts["about"]["unlabelled"]:
        return set()
    words: set[str] = set()
    for level in range(len(parts["levels"])):
        head = archive.under(str(level), parts)
        if "features" in head:
            words.update(head["features"].filter(pl.col("view").is_in(READABLE))["name"])
        else:
            words.update(head["words"]["word"] if "words" in head else head["settings"]["words"])
    return words
