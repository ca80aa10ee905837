"""The model file: a ZIP of JSON, NumPy arrays and Parquet tables. Reading one runs no code from it.

termweave-model.json  `format` (1); `about`; the `encoder`'s name and SHA-256; `levels`, each with `kind`, `classes`
                      and `parents`; each level's other values, as 0/NAME
seen.npy              a 64-bit fingerprint of each example's words
0/..., 1/...          the model of the classes, and of the subclasses

A level's parts, and a class's logit, by its `kind`:

shallow   `features` (view, name, idf), `lexical`, `bias`; with an encoder `centre`, `landmarks`, `semantic`
          tfidf @ lexical + exp(-distance²(vector, landmarks)) @ semantic + bias
word2vec  `words`, `vectors`, `weights`, `bias`
          unit(mean vector) @ weights + bias
neural    `settings` (with any configuration and tokeniser), `weights/*`, `scale`, `bias`, `losses`
          scale * network(text) + bias

A file of a newer format is refused, and saving replaces only a model.
"""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.service.storage.atomic import parquet, replacing

FORMAT = 1
MANIFEST = "termweave-model.json"


def is_model(path: Path) -> bool:
    """Tell whether a file is a saved model."""
    try:
        with zipfile.ZipFile(path) as archive:
            return MANIFEST in archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False


def check_target(path: Path) -> None:
    """Refuse a place where saving would fail or destroy something, before the work of training."""
    if path.exists() and not is_model(path) and (path.is_dir() or path.stat().st_size):
        raise InputError(f"{path} exists and is not a termweave model, so it is left alone. Name another file.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to save {path.name} in. Create it, or name another file.")


def write(path: Path, parts: Mapping[str, Any]) -> None:
    """Save arrays and tables as members, and all else in the manifest, whole or not at all."""
    check_target(path)
    values = {}
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for name, part in parts.items():
            if isinstance(part, np.ndarray):
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    np.save(member, part, allow_pickle=False)
            elif isinstance(part, pl.DataFrame):
                archive.writestr(zipfile.ZipInfo(f"{name}.parquet"), parquet(part))
            else:
                values[name] = part
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps({"format": FORMAT, **values}, indent=2))


def read(path: Path, *, values_only: bool = False) -> dict[str, Any]:
    """Undo `write`, or read the manifest alone."""
    if not path.exists():
        raise InputError(f"There is no model {path}. Make one with `termweave classify train FILE --out {path}`.")
    try:
        with zipfile.ZipFile(path) as archive:
            parts: dict[str, Any] = json.loads(archive.read(MANIFEST))
            if parts["format"] > FORMAT:
                raise InputError(
                    f"{path} has model format {parts['format']}, and this termweave reads up to {FORMAT}. "
                    "Upgrade termweave."
                )
            for member in () if values_only else archive.namelist():
                name, _, suffix = member.rpartition(".")
                if suffix == "npy":
                    parts[name] = np.load(io.BytesIO(archive.read(member)), allow_pickle=False)
                elif suffix == "parquet":
                    parts[name] = pl.read_parquet(archive.read(member))
    except (zipfile.BadZipFile, IsADirectoryError, KeyError, ValueError, TypeError, pl.exceptions.PolarsError) as error:
        raise damaged(path) from error
    return parts


def damaged(path: Path) -> InputError:
    """Word the refusal of a file that cannot be read as a model."""
    return InputError(f"{path} is not a termweave model, or is damaged. Name the file that `classify train` wrote.")


def nest(prefix: str, parts: Mapping[str, Any]) -> dict[str, Any]:
    """Put parts in a folder of the archive."""
    return {f"{prefix}/{name}": part for name, part in parts.items()}


def under(prefix: str, parts: Mapping[str, Any]) -> dict[str, Any]:
    """Undo `nest`."""
    return {name.removeprefix(f"{prefix}/"): part for name, part in parts.items() if name.startswith(f"{prefix}/")}
