"""Work that a later ingest or build need not do again. Deleting it costs only time."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from termweave.service.compute.versions import versions
from termweave.service.storage.folder import CACHE, Folder, replacing


class Cache:
    """The entries of one `kind`, by name. Only a holder of the workspace's lock uses it."""

    def __init__(self, folder: Folder, kind: str) -> None:
        self._path, self._kind = folder.path / CACHE, kind

    def __contains__(self, name: str) -> bool:
        return self._file(name).exists()

    def get(self, name: str) -> bytes:
        """Read an entry."""
        return self._file(name).read_bytes()

    def put(self, name: str, content: bytes) -> None:
        """Write an entry, whole or not at all."""
        with replacing(self._file(name)) as draft:
            draft.write_bytes(content)

    def keep(self, names: Iterable[str]) -> None:
        """Delete every other entry of this kind, and those that other versions wrote."""
        for file in set(self._path.glob(f"{self._kind}-*")) - set(map(self._file, names)):
            file.unlink()

    def _file(self, name: str) -> Path:
        return self._path / f"{self._kind}-{hashlib.sha256(json.dumps([versions(), name]).encode()).hexdigest()[:32]}"
