"""Gather the models as plain files in one folder, which can be carried to a machine with no network."""

import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from termweave.loaders.progress import Progress, silent
from termweave.service.classification.options import TRANSFORMERS
from termweave.service.storage import downloads
from termweave.service.storage.atomic import DRAFT
from termweave.service.text import pipeline
from termweave.service.vectors import encoder

_TRANSFORMER_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
_REMEDY = "Run this where there is a network, and carry the folder over."


def fetch_models(
    folder: str | os.PathLike[str] | None = None, *, neural: bool = False, progress: Progress = silent
) -> pl.DataFrame:
    """Put the tagger and both encoders into `folder`, and with `neural` also BERT and RoBERTa.

    The default folder is the one that termweave reads: TERMWEAVE_MODELS, or else one in the user's cache.
    A model that is there already is left as it is. Returns each `model`, its `megabytes` and its `folder`.
    """
    root = (downloads.models_folder() if folder is None else Path(folder).expanduser()).absolute()
    root.mkdir(parents=True, exist_ok=True)
    copiers: dict[str, Callable[[Path], None]] = {pipeline.ENGLISH_RELEASE: pipeline.copy_english}
    for name in (encoder.ENGLISH, encoder.MULTILINGUAL):
        copiers[encoder.release(name)] = partial(_copy_encoder, name)
    for name in TRANSFORMERS.values() if neural else ():
        copiers[name] = partial(_copy_transformer, name)
    rows = []
    for done, (name, copy) in enumerate(copiers.items()):
        progress("Fetching models", done, len(copiers))
        target = root / downloads.folder_name(name)
        if not target.is_dir():
            # Unlike a workspace's files these are public, and other users of the machine may read them.
            with TemporaryDirectory(prefix=DRAFT, dir=root) as scratch:
                copy(draft := Path(scratch, target.name))
                draft.rename(target)
        size = sum(file.stat().st_size for file in target.rglob("*") if file.is_file())
        rows.append({"model": name, "megabytes": round(size / 1e6), "folder": str(target)})
    return pl.DataFrame(rows)


def _copy_encoder(name: str, target: Path) -> None:
    vocabulary, network = downloads.from_hub(name, partial(encoder.find_files, name), remedy=_REMEDY)
    target.mkdir()
    shutil.copyfile(vocabulary, target / "tokenizer.json")
    shutil.copyfile(network, target / "model.onnx")


def _copy_transformer(name: str, target: Path) -> None:
    from huggingface_hub import hf_hub_download

    def find(local_only: bool) -> list[str]:
        return [hf_hub_download(name, file, local_files_only=local_only) for file in _TRANSFORMER_FILES]

    target.mkdir()
    for file in downloads.from_hub(name, find, remedy=_REMEDY):
        shutil.copyfile(file, target / Path(file).name)
