"""The Python API and all analysis. Start with `Workspace`."""

from typing import TYPE_CHECKING, Any

from termweave.loaders.errors import InputError, LossError, StoreError, TermweaveError, WorkspaceError
from termweave.loaders.readers.options import ReadOptions
from termweave.service.expansion.options import ModelOptions
from termweave.service.storage.settings import Settings

if TYPE_CHECKING:
    from termweave.service.api.workspace import Workspace

__all__ = [
    "InputError",
    "LossError",
    "ModelOptions",
    "ReadOptions",
    "Settings",
    "StoreError",
    "TermweaveError",
    "Workspace",
    "WorkspaceError",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `termweave --help` does not wait for Polars and SciPy.
    if name != "Workspace":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from termweave.service.api.workspace import Workspace

    return Workspace
