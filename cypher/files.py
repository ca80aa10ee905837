"""Read a .cypher file in one store's dialect."""

import re
from functools import cache
from pathlib import Path
from typing import Literal, TypeAlias

Dialect: TypeAlias = Literal["neo4j", "embedded"]

FOLDER = Path(__file__).parent
_ONE_DIALECT = re.compile(r"\s*// (neo4j|embedded) only$")
_PLACEHOLDER = re.compile(r"<<(\w+)>>")


def statement(name: str, dialect: Dialect, /, **parts: str) -> str:
    """The statement `name`, from the dialect's folder.

    `parts` fill the file's `<<placeholders>>`, where Cypher takes no parameter. They must never hold users' text.
    """
    return _PLACEHOLDER.sub(lambda found: parts[found[1]], _template(name, dialect))


def in_dialect(source: str, dialect: Dialect) -> str:
    """Drop comment lines, and the lines that end in the other dialect's `// neo4j only` or `// embedded only`."""
    lines = []
    for line in source.splitlines():
        only = _ONE_DIALECT.search(line)
        if not line.lstrip().startswith("//") and (only is None or only[1] == dialect):
            lines.append(_ONE_DIALECT.sub("", line))
    return "\n".join(lines).strip()


@cache
def _template(name: str, dialect: Dialect) -> str:
    return in_dialect((FOLDER / dialect / f"{name}.cypher").read_text(encoding="utf-8"), dialect)
