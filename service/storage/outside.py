"""What a workspace knows of the places outside its folder that hold its words."""

import json
import socket
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from termweave.loaders.errors import WorkspaceError
from termweave.loaders.stores.base import Home
from termweave.loaders.stores.statements import Statement, Statements
from termweave.service.storage.atomic import write_json
from termweave.service.storage.folder import EXPANSIONS, WORK, Folder
from termweave.service.storage.stamps import digest


@dataclass(frozen=True)
class Server:
    """Where a graph of the workspace is. It never holds a password."""

    uri: str
    username: str | None
    database: str | None
    home: Home
    """The folder that put the graph there. A copy of that folder has no graph there."""

    def is_at(self, other: "Server") -> bool:
        """Tell whether both name one database."""
        return (self.uri, self.database) == (other.uri, other.database)


@dataclass
class Outside:
    """See docs/workspace.md."""

    servers: list[Server] = field(default_factory=list)
    excluded_terms: list[str] = field(default_factory=list)
    links: list[list[str]] = field(default_factory=list)
    """These two hold the `statements`."""
    unsent: list[list[str]] = field(default_factory=list)
    """The statements that were made or withdrawn here, and that no server has been told of."""
    files: list[str] = field(default_factory=list)
    """The reports, exports and classifiers that were written from the workspace."""

    @property
    def statements(self) -> Statements:
        """What analysts have stated about terms: as a server last had it, with the changes made here since."""
        return Statements.stored(self.excluded_terms, self.links)

    @statements.setter
    def statements(self, statements: Statements) -> None:
        self.excluded_terms, self.links = statements.as_stored().values()

    @property
    def words(self) -> set[str]:
        """Every word that the record holds."""
        return self.statements.words | Statements.of(self.unsent).words

    def note_unsent(self, statements: Iterable[Statement]) -> None:
        """Remember to tell a server whether these are in force."""
        self.unsent = [list(item) for item in Statements.of([*self.unsent, *statements])]

    def forget(self, words: Collection[str]) -> None:
        """Drop all that is stated about some words."""
        self.statements = self.statements.without(words)
        self.unsent = [list(item) for item in Statements.of(self.unsent).without(words)]


def home_of(folder: Folder) -> Home:
    """Describe where a folder lies, by hashes that tell a server nothing."""
    status, salt = folder.path.stat(), folder.manifest().id
    facts = socket.gethostname(), folder.path.resolve(), (status.st_dev, status.st_ino)
    return Home(*(digest([salt, str(fact)]) for fact in facts))


def read(folder: Folder) -> Outside:
    """Read the record."""
    file = _file(folder)
    try:
        if not file.exists():
            return Outside(excluded_terms=_excluded_at_last_run(folder))
        fields = json.loads(file.read_bytes())
        servers = [Server(**server | {"home": Home(**server["home"])}) for server in fields["servers"]]
        return Outside(**fields | {"servers": servers})
    except (ValueError, KeyError, TypeError) as error:
        raise WorkspaceError(f"{file} is damaged. Restore it from a backup, or delete that file.") from error


@contextmanager
def editing(folder: Folder) -> Iterator[Outside]:
    """Change the record."""
    with folder.working():
        outside = read(folder)
        yield outside
        write_json(_file(folder), asdict(outside))


def note_file(folder: Folder, file: Path) -> None:
    """Remember a file that holds words of the documents, so that a removal can name it."""
    with editing(folder) as outside:
        outside.files = [name for name in dict.fromkeys([*outside.files, str(file.resolve())]) if Path(name).exists()]


def _file(folder: Folder) -> Path:
    return folder.path / WORK / "outside.json"


def _excluded_at_last_run(folder: Folder) -> list[str]:
    """Format 1 knew a server's exclusions only from its saved runs."""
    if folder.manifest().released_build is None:
        return []
    runs = [json.loads(file.read_bytes())["runs"][-1] for file in folder.path.glob(f"{EXPANSIONS}/*.json")]
    return list(max(runs, key=lambda run: run["time"])["excluded_terms"]) if runs else []
