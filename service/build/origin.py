"""What a build was made from, which also gives it its name."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from termweave.service.storage.settings import Settings
from termweave.service.storage.stamps import stamp

_FILE = "origin.json"


def full_build_name(corpus: str | None, settings: Settings) -> str:
    """Name a full build by all that decides its content."""
    return stamp(corpus, asdict(settings))


@dataclass(frozen=True, kw_only=True)
class Origin:
    """A full build learns from the documents alone. An update carries forward what the build before it held."""

    corpus: str
    encoder: str | None
    """The checksum of its network."""
    documents: int
    tokens: int
    """`documents` and `tokens` are those of the last full build."""
    parent: str | None = None
    """The build that this one updates."""
    vectors_from: str | None = None
    """The full build at the start of that line of updates."""
    new_uses: int = 0
    """The uses of the entries that those updates added to the vocabulary, each counted when it was added."""

    def name(self, settings: Settings) -> str:
        """Return the name that this code gives to such a build. Equal names mean equal tables."""
        full = full_build_name(self.corpus, settings)
        return stamp(full, self.parent) if self.parent else full

    def save(self, build: Path) -> None:
        """Write it into a build's folder."""
        (build / _FILE).write_text(json.dumps(asdict(self)), encoding="utf-8")

    @classmethod
    def load(cls, build: Path) -> Self | None:
        """Return None for a build that is missing or damaged, or that another version of termweave made."""
        try:
            return cls(**json.loads((build / _FILE).read_bytes()))
        except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
            return None
