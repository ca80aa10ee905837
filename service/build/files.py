"""Named arrays, sparse matrices and tables in one folder."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from termweave.service.compute.arrays import Matrix
from termweave.service.storage.atomic import parquet

_CSR = ("data", "indices", "indptr", "shape")
_WHOLE = np.iinfo(np.uint16).max
"""Stands for 1 among shares."""


class Files:
    """Arrays are mapped rather than read, so that a command pays only for the pages that it touches."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def put(self, **values: NDArray[Any] | pl.DataFrame | Matrix) -> None:
        """Write each value under its name."""
        for name, value in values.items():
            if isinstance(value, pl.DataFrame):
                (self.path / f"{name}.parquet").write_bytes(parquet(value))
            elif isinstance(value, np.ndarray):
                np.save(self.path / f"{name}.npy", value, allow_pickle=False)
            else:
                self.put(**{f"{name}.{part}": np.asarray(getattr(value, part)) for part in _CSR})

    def put_shares(self, name: str, matrix: Matrix) -> None:
        """Write a matrix of values from 0 to 1, in two bytes each."""
        data = np.rint(matrix.data.clip(0, 1) * _WHOLE).astype(np.uint16)
        self.put(**{name: csr_array((data, matrix.indices, matrix.indptr), matrix.shape)})

    def put_pattern(self, name: str, matrix: Matrix) -> None:
        """Write a matrix of ones."""
        self.put(**{f"{name}.{part}": np.asarray(getattr(matrix, part)) for part in _CSR[1:]})

    def put_fields(self, **records: Any) -> None:
        """Write the arrays of each dataclass."""
        for name, record in records.items():
            self.put(**{f"{name}.{field.name}": getattr(record, field.name) for field in fields(record)})

    def fields(self, name: str) -> dict[str, Any]:
        """Map what `put_fields` wrote."""
        arrays = {file.name.split(".")[1]: self.array(file.stem) for file in self.path.glob(f"{name}.*.npy")}
        if not arrays:
            raise FileNotFoundError(self.path / name)
        return arrays

    def array(self, name: str) -> NDArray[Any]:
        """Map an array."""
        return np.asarray(np.load(self.path / f"{name}.npy", mmap_mode="r", allow_pickle=False))

    def matrix(self, name: str) -> Matrix:
        """Map a sparse matrix."""
        data, indices, indptr, shape = (self.array(f"{name}.{part}") for part in _CSR)
        return csr_array((data, indices, indptr), shape=(int(shape[0]), int(shape[1])))

    def shares(self, name: str) -> Matrix:
        """Read what `put_shares` wrote."""
        matrix = self.matrix(name)
        return csr_array((matrix.data * np.float32(1 / _WHOLE), matrix.indices, matrix.indptr), matrix.shape)

    def pattern(self, name: str) -> Matrix:
        """Read what `put_pattern` wrote."""
        indices, indptr, shape = (self.array(f"{name}.{part}") for part in _CSR[1:])
        return csr_array((np.ones(len(indices), np.float32), indices, indptr), shape=(int(shape[0]), int(shape[1])))

    def table(self, name: str, *columns: str) -> pl.DataFrame:
        """Read a table, or some of its columns."""
        return pl.read_parquet(self.path / f"{name}.parquet", columns=list(columns) or None, glob=False)

    def scan(self, name: str) -> pl.LazyFrame:
        """Open a table that may be too large to read whole."""
        return pl.scan_parquet(self.path / f"{name}.parquet", glob=False)
