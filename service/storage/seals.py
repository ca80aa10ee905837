"""Tell a whole folder of rebuildable files from a damaged one, without reading it each time."""

import json
import zlib
from contextlib import suppress
from pathlib import Path

_SEAL = "seal.json"
_PIECE_BYTES = 1 << 24


def seal(folder: Path, files: list[Path]) -> None:
    """Record the size and CRC-32 of these files of a folder."""
    entries = {file.name: (file.stat().st_size, _crc(file)) for file in sorted(files)}
    (folder / _SEAL).touch(mode=0o600)
    (folder / _SEAL).write_text(json.dumps(entries), encoding="utf-8")


def unseal(folder: Path) -> None:
    """Make a folder count as damaged, before one of its files is changed in place."""
    (folder / _SEAL).unlink()


def is_whole(folder: Path) -> bool:
    """Check every size, and the CRC-32 of each file that was written after the last check."""
    try:
        checked = (folder / _SEAL).stat().st_mtime_ns
        touched = False
        for name, (size, crc) in json.loads((folder / _SEAL).read_bytes()).items():
            status = (folder / name).stat()
            is_newer = status.st_mtime_ns > checked
            if status.st_size != size or (is_newer and _crc(folder / name) != crc):
                return False
            touched |= is_newer
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, AttributeError):
        return False
    if touched:
        with suppress(OSError):  # On a read-only disk, the next check reads the files again.
            (folder / _SEAL).touch()
    return True


def _crc(file: Path) -> int:
    crc = 0
    with file.open("rb") as stream:
        while piece := stream.read(_PIECE_BYTES):
            crc = zlib.crc32(piece, crc)
    return crc
