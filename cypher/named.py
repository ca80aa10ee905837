"""The analysts' named queries: one file each in `queries/`.

A file's first line is its summary, and each parameter has a line such as `// $top: int = 25 - how many rows`.
"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from termweave.cypher.files import FOLDER, Dialect, in_dialect

Value: TypeAlias = str | int | float

_TYPES: dict[str, type[Value]] = {"str": str, "int": int, "float": float}
_PARAMETER = re.compile(r"^// \$(\w+): (\w+)(?: = (\S+))? - (.+)$", re.MULTILINE)


@dataclass(frozen=True)
class Parameter:
    """One input of a named query. It is required if `default` is None."""

    name: str
    type: type[Value]
    default: Value | None
    summary: str


@dataclass(frozen=True)
class NamedQuery:
    """A query that runs on either store."""

    name: str
    summary: str
    parameters: dict[str, Parameter]
    source: str

    def text(self, dialect: Dialect) -> str:
        """The Cypher that a store of this dialect runs."""
        return in_dialect(self.source, dialect)


def library(folder: str = "queries") -> dict[str, NamedQuery]:
    """Every named query, in order of name. Those in "browser" draw the graph, and only Neo4j Browser runs them."""
    return {path.stem: _read(path) for path in sorted((FOLDER / folder).glob("*.cypher"))}


def _read(path: Path) -> NamedQuery:
    source = path.read_text(encoding="utf-8")
    parameters = {
        name: Parameter(name, _TYPES[kind], _TYPES[kind](default) if default else None, summary)
        for name, kind, default, summary in _PARAMETER.findall(source)
    }
    return NamedQuery(path.stem, source.splitlines()[0].removeprefix("// "), parameters, source)
