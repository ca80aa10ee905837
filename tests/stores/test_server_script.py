"""What `make neo4j` refuses, before it starts anything."""

import os
import socket

import neo4j_server as script
import pytest
from neo4j_jars import ServerError


@pytest.fixture(autouse=True)
def without_docker(monkeypatch):
    monkeypatch.setattr(script, "docker_runs", lambda: False)


def test_the_user_must_choose_a_password(tmp_path, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "short")
    with pytest.raises(ServerError, match="NEO4J_PASSWORD"):
        script.start(tmp_path)


def test_a_port_in_use_is_named(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("NEO4J_PASSWORD", "long enough")
        monkeypatch.setenv("NEO4J_BOLT_PORT", str(taken.getsockname()[1]))
        with pytest.raises(ServerError, match="set NEO4J_BOLT_PORT"):
            script.start(tmp_path)


def test_a_stale_process_number_is_not_taken_for_the_server(tmp_path):
    (tmp_path / "pid").write_text(str(os.getpid()))
    assert script._running(tmp_path) is None
