"""The files to drag into Neo4j Browser: a style sheet, and the library's queries as favourites."""

import io
import zipfile

from termweave.cypher import NamedQuery, library
from termweave.cypher.files import FOLDER
from termweave.loaders.stores.named import written_in

_STYLE, _FAVOURITES = "termweave.grass", "termweave-queries.zip"


def files(workspace: str) -> dict[str, bytes]:
    """Their contents, by name. The queries have the workspace's name written in."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as favourites:
        for query in (*library("browser").values(), *library().values()):
            favourites.writestr(f"termweave/{query.name}.cypher", favourite(query, workspace))
    return {_STYLE: (FOLDER / "browser" / _STYLE).read_bytes(), _FAVOURITES: archive.getvalue()}


def favourite(query: NamedQuery, workspace: str) -> str:
    """A query with its defaults written in. Browser lists it by its first line, and the next say what it needs."""
    parameters = query.parameters.values()
    defaults = {each.name: each.default for each in parameters if each.default is not None}
    needed = [
        f"// First run  :param {each.name} => '…'  with {each.summary}." for each in parameters if each.default is None
    ]
    return "\n".join(
        [f"// {query.name}: {query.summary}", *needed, written_in(query, defaults | {"workspace": workspace})]
    )
