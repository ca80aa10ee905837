import pytest

from classification import topics
from termweave.service import Workspace
from termweave.service.classification import TrainOptions, train


@pytest.fixture(scope="session")
def linear():
    return train(topics.documents(20), TrainOptions(method="linear"))


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    """Unlabelled documents on four topics, whose ids tell the topic."""
    with Workspace(tmp_path_factory.mktemp("classification") / "workspace") as opened:
        opened.add(topics.unlabelled(60, seed=5, topics=tuple(topics.WORDS)))
        opened.build(epochs=30)
        yield opened
