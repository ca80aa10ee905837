"""The Python API and all analysis. Start with `Workspace`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from termweave.loaders.errors import InputError, LossError, StoreError, TermweaveError, WorkspaceError
from termweave.loaders.readers.options import ReadOptions
from termweave.service.expansion.options import ModelOptions
from termweave.service.storage.settings import Settings

if TYPE_CHECKING:
    from termweave.service.api.shared import Server
    from termweave.service.api.workspace import Workspace

__all__ = [
    "InputError",
    "LossError",
    "ModelOptions",
    "ReadOptions",
    "Server",
    "Settings",
    "StoreError",
    "TermweaveError",
    "Workspace",
    "WorkspaceError",
]


_LOADED_ON_USE = {"Workspace": "workspace", "Server": "shared"}
"""So that `termweave --help` does not wait for Polars and SciPy."""


def __getattr__(name: str) -> Any:
    if name not in _LOADED_ON_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.api.{_LOADED_ON_USE[name]}"), name)
