"""The one rule for what is stale.

Whatever termweave can make again is kept under the `stamp` of its inputs, and is current only under the stamp that they
have now. A stamp covers the code too, so an upgrade of termweave or of a library leaves no build, cache or copy behind.
"""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from termweave.service.compute.versions import versions


def digest(value: Any) -> str:
    """Name a JSON value, the same in every process and version."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def stamp(*inputs: Any) -> str:
    """Name what this code makes of these inputs."""
    return digest([versions(), *inputs])


def file_states(files: Iterable[Path]) -> list[tuple[str, int, int, int]]:
    """Stand in for the content of files that are only ever replaced, as an input. Missing ones are passed over."""
    states = []
    for file in files:
        with suppress(FileNotFoundError):
            status = file.stat()
            states.append((file.name, status.st_ino, status.st_mtime_ns, status.st_size))
    return states
