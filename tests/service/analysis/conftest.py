import json
import shutil
import uuid
from dataclasses import replace

import pytest

from termweave.service import Workspace
from termweave.service.storage.folder import Folder

from .posts import BUILD, fill


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The posts, built. Tests must not change it."""
    with Workspace(tmp_path_factory.mktemp("graph") / "posts") as workspace:
        fill(workspace).build(**BUILD)
        yield workspace


@pytest.fixture
def copy(built, tmp_path):
    """The folder of a copy of `built`, with an id and name of its own."""
    folder = Folder(shutil.copytree(built.path, tmp_path / uuid.uuid4().hex, ignore=shutil.ignore_patterns("derived")))
    folder.commit(replace(folder.manifest(), id=folder.path.name))
    return folder.path


@pytest.fixture
def on_neo4j(copy, neo4j_server):
    with Workspace(copy, neo4j=neo4j_server.uri, password=neo4j_server.password) as workspace:
        workspace.build()
        yield workspace


@pytest.fixture(params=["embedded", pytest.param("neo4j", marks=pytest.mark.neo4j)])
def workspace(request, copy):
    """A copy of `built` on each store in turn."""
    if request.param == "neo4j":
        return request.getfixturevalue("on_neo4j")
    return Workspace(copy)


@pytest.fixture
def run(capsysbinary):
    """Runs a command on a workspace's folder and gives its output, parsed if it was asked for as JSON."""
    from termweave.cli.app import app

    def command(path, *arguments):
        assert not app([*map(str, arguments), "--workspace", str(path)], standalone_mode=False)
        output = capsysbinary.readouterr().out.decode()
        return json.loads(output) if "json" in arguments else output

    return command
