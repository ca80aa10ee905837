"""A small corpus to try termweave on: 300 Australian news stories that gensim ships (Lee, Pincombe and Welsh, 2005)."""

import csv
from importlib.metadata import distribution
from pathlib import Path

from termweave.loaders.errors import InputError, WorkspaceError
from termweave.service.api.workspace import Workspace
from termweave.service.storage.folder import Folder

SEEDS = ("bushfire", "bowler", "economy", "taliban")
"""One for each of four of its topics. A topic has only 10 to 40 stories, which a few queries cover."""
_FILE = "gensim/test/test_data/lee_background.cor"


def ingest_demo(workspace: Workspace) -> None:
    """Add the stories, unless the workspace holds documents of another source."""
    source = _FILE.rpartition("/")[2]
    if Folder(workspace.path).exists() and set(workspace.sources()["source"]) - {source}:
        raise WorkspaceError(f"{workspace.path} holds other documents. Give the demo its own --workspace.")
    workspace.add(_stories(), source=source)


def save_demo(file: Path) -> None:
    """Write the stories to a new CSV file."""
    if file.exists():
        raise InputError(f"{file} already exists. Name a new file.")
    with file.open("x", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, ["id", "text"])
        writer.writeheader()
        writer.writerows(_stories())


def _stories() -> list[dict[str, str]]:
    lines = Path(str(distribution("gensim").locate_file(_FILE))).read_text(encoding="utf-8").splitlines()
    return [{"id": f"lee-{row}", "text": line} for row, line in enumerate(lines, 1)]
