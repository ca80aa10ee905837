"""The manifest, which names one committed state of a workspace."""

import json
import uuid
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from termweave.loaders.errors import WorkspaceError

FORMAT = 2


@dataclass(frozen=True)
class Manifest:
    """See docs/workspace.md."""

    format: int = FORMAT
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Tells this workspace, and its copies, from others in a shared database."""
    corpus: str | None = None
    """A hash of the documents and their occurrences, independent of ingest order and of where the files lay."""
    texts: list[str] = field(default_factory=list)
    occurrences: str | None = None
    skipped: str | None = None
    replacements: str | None = None
    """`texts`, `occurrences`, `skipped` and `replacements` name Parquet files in documents/."""
    folders: list[str] = field(default_factory=list)
    """Hashes of the paths of the folders that were ingested whole."""
    removing: list[str] = field(default_factory=list)
    """Hashes of the sources that have left the folder, but perhaps not yet every server."""
    settings: dict[str, Any] = field(default_factory=dict)
    build: str | None = None
    """The name of a folder in builds/."""
    released_build: str | None = None
    """The build that format 1 last named, by which this folder knows a graph of that time for its own."""

    @property
    def files(self) -> set[str]:
        """The names of its files in documents/."""
        return {name for name in (*self.texts, self.occurrences, self.skipped, self.replacements) if name}


def read_manifest(file: Path) -> Manifest | None:
    """Return None for a file that is missing or damaged."""
    try:
        fields = json.loads(file.read_bytes())
        if fields["format"] > FORMAT:
            raise WorkspaceError(
                f"{file.parent} has workspace format {fields['format']}, and this termweave reads up to {FORMAT}. "
                "Upgrade termweave."
            )
        if fields["format"] == 1:
            fields["released_build"] = fields.get("build")
        return Manifest(**fields)
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError):
        return None
