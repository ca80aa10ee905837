import pytest


@pytest.fixture
def space(topics):
    """The topical workspace, with an expansion named "space" of one narrow query, which misses part of its topic."""
    topics.expand(["rocket"], name="space", model=4, top=1)
    return topics
