"""From labelled rows to examples, and from examples to the columns that a model learns."""

import logging
from collections.abc import Sequence

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.compute.arrays import Mask, flatten, index_in, owners

MOST_CLASSES = 2_000
_LISTED = 8
ABSTAINED = "(abstained)"
LABELLED = pl.col("labels").list.len() > 0

log = logging.getLogger("termweave")


def key(label: str) -> str:
    """Spell a label without differences of case or spacing."""
    return " ".join(label.casefold().split())


def listed(names: Sequence[str]) -> str:
    """Name the first few of a list, for a message."""
    more = f" and {len(names) - _LISTED:,} more" if len(names) > _LISTED else ""
    return ", ".join(repr(name[:80]) for name in names[:_LISTED]) + more


def respell(labels: pl.Series, known: Sequence[str] = ()) -> pl.Series:
    """Give labels that differ only in case or spacing one spelling: the `known` one, else the commonest."""
    counts = flatten(labels)[0].alias("name").value_counts().sort("count", "name", descending=[True, False])
    spellings = {key(name): name for name in reversed([*known, *counts["name"]])}
    table = {name: spellings[key(name)] for name in counts["name"]}
    return labels.list.eval(pl.element().replace(table)).list.unique(maintain_order=True)


def subclasses(documents: pl.DataFrame) -> pl.Series:
    """Return each document's `Class/Subclass` as a list of one. Without a sublabel, that is the class itself."""
    main, sub = pl.col("labels").list.first(), pl.col("sublabel")
    folded, prefix = sub.str.to_lowercase(), main.str.to_lowercase()
    own = pl.when(folded.str.starts_with(prefix + "/")).then(sub.str.slice(main.str.len_chars() + 1)).otherwise(sub)
    path = pl.concat_str(main, pl.when(folded != prefix).then(own), separator="/", ignore_nulls=True)
    return documents.select(pl.concat_list(path)).to_series()


def examples_of(documents: pl.DataFrame, leave_out: Sequence[str] = ()) -> pl.DataFrame:
    """Return the labelled documents, each text and labelling once, in an order that depends only on their content."""
    examples = documents.filter(LABELLED)
    if examples.is_empty():
        raise InputError("No document has a label. Name the column with --label-column, or train from --seed words.")
    examples = examples.with_columns(labels=respell(examples["labels"]))
    classes = classes_of(examples["labels"])
    if unknown := sorted(set(map(key, leave_out)) - set(map(key, classes))):
        raise InputError(f"--leave-out names no class: {listed(unknown)}. The classes are {listed(classes)}.")
    examples = without(examples, leave_out).with_columns(pl.col("labels").list.sort())
    order = ["hash", "labels", "sublabel"]
    examples = examples.unique(order, maintain_order=True).sort(order)
    if examples["sublabel"].count() and (examples["labels"].list.len() > 1).any():
        raise InputError("A document with several labels cannot have a sublabel. Leave out one or the other.")
    return examples


def without(documents: pl.DataFrame, classes: Sequence[str]) -> pl.DataFrame:
    """Take some classes off the documents, and keep those that still have a label."""
    keys = set(map(key, classes))
    gone = [name for name in classes_of(documents["labels"]) if key(name) in keys]
    return documents.with_columns(pl.col("labels").list.filter(~pl.element().is_in(gone))).filter(LABELLED)


def classes_of(labels: pl.Series) -> list[str]:
    """Return the distinct labels of a list column, sorted."""
    return flatten(labels)[0].unique().sort().to_list()


def indicators(labels: pl.Series, classes: Sequence[str]) -> Mask:
    """Return documents by classes, ignoring labels that are not among them."""
    names, offsets = flatten(labels)
    columns = index_in(names, pl.Series(classes, dtype=pl.String))
    targets = np.zeros((len(labels), len(classes)), bool)
    targets[owners(offsets)[columns >= 0], columns[columns >= 0]] = True
    return targets


def learnable(labels: pl.Series) -> list[str]:
    """Return the classes of a list column, refusing a set that nothing can be learnt from."""
    counts = flatten(labels)[0].alias("name").value_counts().sort("name")
    classes, single = counts["name"].to_list(), counts.filter(pl.col("count") == 1)["name"].to_list()
    if len(classes) < 2:
        found = f"Every example is of the class {listed(classes)}" if classes else "No example is left"
        raise InputError(f"{found}. Training needs two classes or more: add examples of another, such as 'other'.")
    if len(classes) > MOST_CLASSES:
        raise InputError(
            f"There are {len(classes):,} classes, and the limit is {MOST_CLASSES:,}. "
            "Check --label-column, or merge classes with --mapping."
        )
    if single:
        log.warning(
            "Only one example of %s. Such a class is learnt poorly and cannot be tested: "
            "add examples, or merge or drop it with --mapping.",
            listed(single),
        )
    return classes
