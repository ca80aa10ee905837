"""The term graph in a LadybugDB file: a read-only copy that needs no server."""

from termweave.loaders.stores.embedded.engine import ENGINE_VERSION
from termweave.loaders.stores.embedded.store import EmbeddedStore
from termweave.loaders.stores.embedded.writer import write_embedded

__all__ = ["ENGINE_VERSION", "EmbeddedStore", "write_embedded"]
