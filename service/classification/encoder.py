"""A pretrained sentence encoder, run by ONNX Runtime."""

import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.progress import Progress, silent
from termweave.service.classification.hub import fetch
from termweave.service.classification.options import ENCODER
from termweave.service.classification.texts import Texts
from termweave.service.compute.arrays import Floats
from termweave.service.compute.linear import unit
from termweave.service.text.tokenise import EMAIL, URL

TOKENS = 128
_REVISIONS = {ENCODER: "751bff37182d3f1213fa05d7196b954e230abad9"}
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
_REMEDY = "Give --encoder a folder with tokenizer.json and model.onnx, or train with --encoder none."
_REMEMBERED = 150_000
_STEP = 200


class Encoder:
    """The mean of the vectors of a text's first 128 tokens. It remembers them, so one encoder can serve many runs."""

    def __init__(self, name: str = ENCODER) -> None:
        folder = Path(name).expanduser()
        self.name = str(folder.resolve()) if folder.is_dir() else name
        self._vectors: dict[str, Floats] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker opens its own copy of the network."""
        return _on_worker, (self.name, self.checksum)

    def encode(self, texts: Texts, progress: Progress = silent) -> Floats:
        """Return a vector of length 1 for each document."""
        # Addresses, quote marks and rules would use up the tokens.
        lines = texts.full.str.head(32 * TOKENS).str.replace_all(rf"{URL}|{EMAIL}|[<>|]|[^\w\s]{{3,}}|_{{3,}}", " ")
        if len(self._vectors) > _REMEMBERED:
            self._vectors = {}
        vectors = self._vectors
        missing = [line for line in lines.unique(maintain_order=True) if line not in vectors]
        steps = [missing[start : start + _STEP] for start in range(0, len(missing), _STEP)]
        _ = self._opened
        threads = ThreadPoolExecutor(pl.thread_pool_size())
        try:
            for done, (step, found) in enumerate(zip(steps, threads.map(self._run, steps), strict=True)):
                vectors.update(zip(step, found, strict=True))
                if len(steps) > 1:
                    progress("Encoding", done + 1, len(steps))
        finally:
            threads.shutdown(cancel_futures=True)
        return np.array([vectors[line] for line in lines])

    @cached_property
    def words(self) -> pl.Series:
        """The whole words, of three letters or more, that the encoder has a token for."""
        tokens = pl.Series(list(self._opened[0].get_vocab())).str.strip_chars_start("▁Ġ").str.to_lowercase()
        return tokens.filter(tokens.str.contains(r"^[\p{L}\p{M}]{3,}$"))

    @property
    def checksum(self) -> str:
        """The SHA-256 of the network's file."""
        return self._opened[2]

    def _run(self, lines: list[str]) -> Floats:
        # One text at a time: an 8-bit network scales by batch, so a text's vector would depend on its neighbours.
        tokenizer, session, _ = self._opened
        names = [entry.name for entry in session.get_inputs()]
        vectors = []
        for line in lines:
            ids = np.array([tokenizer.encode(line).ids], np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors.append(np.atleast_2d(session.run(None, {name: inputs[name] for name in names})[0][0]).mean(axis=0))
        return unit(np.array(vectors, np.float32))

    @cached_property
    def _opened(self) -> tuple[Any, Any, str]:
        return fetch(self.name, self._open, remedy=_REMEDY)

    def _open(self, local_only: bool) -> tuple[Any, Any, str]:
        # ONNX Runtime reports its use to Microsoft unless this is set before it starts.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        tokenizer = Tokenizer.from_file(str(self._file(("tokenizer.json",), local_only)))
        tokenizer.no_padding()
        tokenizer.enable_truncation(TOKENS)
        network = self._file(_NETWORKS, local_only)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Without VNNI, the fast 8-bit product saturates, and vectors would differ from machine to machine.
        options.add_session_config_entry("session.x64quantprecision", "1")
        session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
        with network.open("rb") as stream:
            return tokenizer, session, hashlib.file_digest(stream, "sha256").hexdigest()

    def _file(self, names: tuple[str, ...], local_only: bool) -> Path:
        if Path(self.name).is_absolute():
            found = (path for name in names if (path := Path(self.name, name)).is_file())
            if path_found := next(found, None):
                return path_found
        else:
            from huggingface_hub import hf_hub_download
            from huggingface_hub.errors import EntryNotFoundError

            revision = _REVISIONS.get(self.name)
            for name in names:
                try:
                    return Path(hf_hub_download(self.name, name, revision=revision, local_files_only=local_only))
                except EntryNotFoundError:
                    continue
        raise FileNotFoundError(f"found no {names[-1]}; check the name and the connection")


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
