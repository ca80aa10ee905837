"""Short names for values and for the state of files."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any


def digest(value: Any) -> str:
    """Name a JSON value, the same in every process and version."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def files_digest(files: Iterable[Path]) -> str:
    """Name the state of some files without reading them. Those that are missing are passed over."""
    states = []
    for file in files:
        with suppress(FileNotFoundError):
            status = file.stat()
            states.append((file.name, status.st_ino, status.st_mtime_ns, status.st_size))
    return digest(states)
