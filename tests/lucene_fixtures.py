"""Real Lucene, from Maven Central's jars."""

import os
from contextlib import ExitStack

import pytest


@pytest.fixture(scope="session")
def lucene():
    from lucene_jars import running_lucene

    with ExitStack() as stack:
        try:
            running = stack.enter_context(running_lucene())
        except Exception as error:
            if os.environ.get("CI", "").lower() in {"true", "1"}:
                raise
            pytest.skip(f"No Lucene could be started: {error}")
        yield running
