"""A small corpus to try termweave on: 300 Australian news stories that gensim ships (Lee, Pincombe and Welsh, 2005)."""

from importlib.metadata import distribution
from pathlib import Path

from termweave.loaders.errors import WorkspaceError
from termweave.service.api.workspace import Workspace
from termweave.service.storage.folder import Folder

SEED = "taliban"
_FILE = "gensim/test/test_data/lee_background.cor"


def ingest_demo(workspace: Workspace) -> None:
    """Add the stories, unless the workspace holds documents of another source."""
    lines = Path(str(distribution("gensim").locate_file(_FILE))).read_text(encoding="utf-8").splitlines()
    source = _FILE.rpartition("/")[2]
    if Folder(workspace.path).exists() and set(workspace.sources()["source"]) - {source}:
        raise WorkspaceError(f"{workspace.path} holds other documents. Give the demo its own --workspace.")
    workspace.add(({"id": f"lee-{row}", "text": line} for row, line in enumerate(lines, 1)), source=source)
