"""A pretrained sentence encoder, run by ONNX Runtime."""

import hashlib
import json
import os
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import platformdirs
import polars as pl
from filelock import FileLock

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress, silent
from termweave.service.compute.arrays import Floats
from termweave.service.compute.linear import unit
from termweave.service.compute.parallel import in_threads
from termweave.service.storage.atomic import write_bytes
from termweave.service.storage.downloads import fetched, from_hub
from termweave.service.text.tokenise import EMAIL, URL

_CONVERTED = ":int8"
"""After a name on the hub: make an 8-bit network from its weights, even if it has an ONNX file."""

ENGLISH = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL = f"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2{_CONVERTED}"
TOKENS = 128

_REVISIONS = {
    ENGLISH: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_WEIGHTS = "model.safetensors"
_REMEDY = "--encoder also takes a folder with tokenizer.json and model.onnx, or none."
_CLUTTER = rf"{URL}|{EMAIL}|[<>|]|[^\w\s]{{3,}}|_{{3,}}"
"""Addresses, quote marks and rules, which would use up the tokens."""
_CHARACTERS_PER_TOKEN = 32
"""Far more than a token ever needs. It spares the tokeniser the rest of a long text."""
_REMEMBERED = 150_000
_TEXTS_PER_TASK = 25
_WORTH_A_PROGRESS_BAR = 200


class _Model(NamedTuple):
    tokenizer: Any
    session: Any
    checksum: str


class Encoder:
    """The mean of the vectors of a text's first tokens. It remembers them, so one encoder can serve many runs.

    `name` is a folder, or a model on Hugging Face. The model is opened at its first use, which raises
    `ModelUnavailableError` if it is not on this machine and cannot be downloaded.
    """

    def __init__(self, name: str = ENGLISH) -> None:
        folder = Path(name).expanduser()
        self.name = str(folder.resolve()) if folder.is_dir() else name
        self._vectors: dict[tuple[str, int], Floats] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker opens its own copy of the network."""
        return _on_worker, (self.name, self.checksum)

    def encode(self, texts: pl.Series, progress: Progress = silent, *, tokens: int = TOKENS) -> Floats:
        """Return a vector of length 1 for each text, from its first `tokens` tokens."""
        run = partial(_run, self._model, tokens)
        if texts.is_empty():
            return run([""])[:0]
        lines = texts.str.head(_CHARACTERS_PER_TOKEN * tokens).str.replace_all(_CLUTTER, " ")
        if len(self._vectors) > _REMEMBERED:
            self._vectors = {}
        vectors = self._vectors
        missing = [line for line in lines.unique(maintain_order=True) if (line, tokens) not in vectors]
        tasks = [missing[start : start + _TEXTS_PER_TASK] for start in range(0, len(missing), _TEXTS_PER_TASK)]
        for done, (task, found) in enumerate(zip(tasks, in_threads(run, tasks), strict=True), start=1):
            vectors.update(((line, tokens), vector) for line, vector in zip(task, found, strict=True))
            if len(missing) > _WORTH_A_PROGRESS_BAR:
                progress("Encoding", done, len(tasks))
        return np.array([vectors[line, tokens] for line in lines])

    @cached_property
    def words(self) -> pl.Series:
        """The whole words, of three letters or more, that the encoder has a token for."""
        tokens = pl.Series(list(self._model.tokenizer.get_vocab())).str.strip_chars_start("▁Ġ").str.to_lowercase()
        return tokens.filter(tokens.str.contains(r"^[\p{L}\p{M}]{3,}$"))

    @property
    def checksum(self) -> str:
        """The SHA-256 of the network's file."""
        return self._model.checksum

    @cached_property
    def _model(self) -> _Model:
        return from_hub(self.name, partial(_open, self.name), remedy=_REMEDY)


def checked(name: str, checksum: str, *, trained_with: str) -> Encoder:
    """Open an encoder whose network must have this checksum."""
    encoder = Encoder(name)
    if encoder.checksum != checksum:
        raise InputError(
            f"{encoder.name} is not the encoder that this model was trained with ({trained_with}, "
            f"SHA-256 {checksum[:12]}). Give --encoder a copy of that one, or train again."
        )
    return encoder


@lru_cache(1)
def _on_worker(name: str, checksum: str) -> Encoder:
    return checked(name, checksum, trained_with=name)


def _run(model: _Model, tokens: int, lines: list[str]) -> Floats:
    names = [entry.name for entry in model.session.get_inputs()]
    room = tokens - model.tokenizer.num_special_tokens_to_add(is_pair=False)
    vectors = []
    # One text at a time: an 8-bit network scales by batch, so a text's vector would depend on its neighbours.
    for line in lines:
        encoding = model.tokenizer.encode(line, add_special_tokens=False)
        encoding.truncate(room)
        ids = np.array([model.tokenizer.post_process(encoding).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = model.session.run(None, {name: inputs[name] for name in names})
        # Some networks have already taken the mean, and give one vector.
        vectors.append(np.atleast_2d(outputs[0][0]).mean(axis=0))
    return unit(np.array(vectors, np.float32))


def _open(name: str, local_only: bool) -> _Model:
    # ONNX Runtime reports its use to Microsoft unless this is set before it starts.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    vocabulary, network = find_files(name, local_only)
    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # Without VNNI, the fast 8-bit product saturates, and vectors would differ from machine to machine.
    options.add_session_config_entry("session.x64quantprecision", "1")
    session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
    with network.open("rb") as stream:
        return _Model(tokenizer, session, hashlib.file_digest(stream, "sha256").hexdigest())


def release(name: str) -> str:
    """Return an encoder's name with the start of its pinned revision, if it has one."""
    return f"{name}@{_REVISIONS[name][:7]}" if name in _REVISIONS else name


def find_files(name: str, local_only: bool) -> tuple[Path, Path]:
    """Return an encoder's tokeniser and its ONNX network."""
    name = str(fetched(release(name)) or name)
    find = partial(_find, name, local_only=local_only)
    vocabulary = find("tokenizer.json")
    network = find(_WEIGHTS) if name.endswith(_CONVERTED) else find(*_NETWORKS, _WEIGHTS)
    if network.name == _WEIGHTS:
        network = _converted(network, find("config.json"))
    return vocabulary, network


def _find(name: str, *files: str, local_only: bool) -> Path:
    """Return the first of `files` that the model has."""
    if Path(name).is_absolute():
        for file in files:
            if Path(name, file).is_file():
                return Path(name, file)
    else:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import EntryNotFoundError

        repository, revision = name.removesuffix(_CONVERTED), _REVISIONS.get(name)
        for file in files:
            try:
                return Path(hf_hub_download(repository, file, revision=revision, local_files_only=local_only))
            except EntryNotFoundError:
                continue
    raise FileNotFoundError(f"found no {' or '.join(files)}")


def _converted(weights: Path, config: Path) -> Path:
    """Return the ONNX network of a model's weights, making it once in the user's cache folder."""
    status = weights.stat()
    source = f"{weights.resolve()} {status.st_size} {status.st_mtime_ns}"
    folder = platformdirs.user_cache_path("termweave") / "encoders"
    network = folder / f"{hashlib.sha256(os.fsencode(source)).hexdigest()[:24]}.onnx"
    with FileLock(network.with_suffix(".lock")):
        if not network.exists():
            from termweave.service.vectors.bert import convert

            write_bytes(network, convert(weights, json.loads(config.read_bytes())))
    return network
