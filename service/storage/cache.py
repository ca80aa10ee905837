"""Work that a later ingest or build need not do again. Deleting it costs only time."""

import zlib
from collections.abc import Iterable
from pathlib import Path

from termweave.service.storage.atomic import write_bytes
from termweave.service.storage.folder import CACHE, Folder
from termweave.service.storage.stamps import stamp

_CHECKSUM_BYTES = 4


class Cache:
    """The entries of one `kind`, by name. Only a holder of the workspace's lock uses it."""

    def __init__(self, folder: Folder, kind: str) -> None:
        self._folder, self._kind = folder, kind

    def get(self, name: str) -> bytes | None:
        """Read an entry, unless it is missing or damaged."""
        return read_checked(self._file(name))

    def put(self, name: str, content: bytes) -> None:
        """Write an entry."""
        write_checked(self._file(name), content)

    def keep(self, names: Iterable[str]) -> None:
        """Delete every other entry of this kind, and those that other versions wrote."""
        for file in set(self._folder.rebuildable(CACHE)) - set(map(self._file, names)):
            if file.name.startswith(f"{self._kind}-"):
                file.unlink()

    def _file(self, name: str) -> Path:
        return self._folder.path / CACHE / f"{self._kind}-{stamp(name)}"


def write_checked(file: Path, content: bytes) -> None:
    """Write a file that starts with the CRC-32 of the rest."""
    write_bytes(file, zlib.crc32(content).to_bytes(_CHECKSUM_BYTES) + content)


def read_checked(file: Path) -> bytes | None:
    """Undo `write_checked`. Return None for a file that is missing or damaged."""
    try:
        stored = file.read_bytes()
    except FileNotFoundError:
        return None
    content = stored[_CHECKSUM_BYTES:]
    return content if stored[:_CHECKSUM_BYTES] == zlib.crc32(content).to_bytes(_CHECKSUM_BYTES) else None
