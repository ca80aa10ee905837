import io
import json
import logging
import shutil
from typing import NamedTuple

import pytest
from hypothesis import settings

pytest_plugins = ["lucene_fixtures", "neo4j_fixtures"]

settings.register_profile("seeded", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def built(tmp_path):
    """Makes a workspace of texts or records, and builds it with the given settings."""
    from termweave.service import Workspace

    def make(documents, **settings):
        workspace = Workspace(tmp_path / f"workspace{len(list(tmp_path.iterdir()))}")
        workspace.add(
            {"id": str(at), "text": item} if isinstance(item, str) else item for at, item in enumerate(documents)
        )
        workspace.build(**settings)
        return workspace

    return make


@pytest.fixture(scope="session")
def _topical_folder(tmp_path_factory):
    from corpora import topical

    from termweave.service import Workspace

    with Workspace(tmp_path_factory.mktemp("topical") / "workspace") as workspace:
        workspace.add(topical())
        workspace.build()
    return workspace.path


@pytest.fixture
def topics(_topical_folder, tmp_path):
    """A test's own copy of a built workspace of `corpora.topical`."""
    from termweave.service import Workspace

    with Workspace(shutil.copytree(_topical_folder, tmp_path / "topics")) as workspace:
        yield workspace


@pytest.fixture
def cli(capfd, monkeypatch):
    """Runs the program in this process, and gives its exit status, standard output and standard error."""
    from termweave.cli import main

    for name in ("TERMWEAVE_WORKSPACE", "TERMWEAVE_NEO4J_URI", "TERMWEAVE_SCHEDULER"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(logging.getLogger("termweave"), "handlers", [])

    def run(*words, stdin=""):
        monkeypatch.setattr("sys.argv", ["termweave", *map(str, words)])
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        logging.getLogger("termweave").handlers.clear()
        capfd.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return Result(stopped.value.code, *capfd.readouterr())

    return run


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return json.loads(self.out)
