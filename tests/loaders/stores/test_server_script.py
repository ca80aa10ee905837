"""What `make neo4j` does. No Docker engine is needed: a script stands in for `docker`, before a real Neo4j."""

import os
import socket
import subprocess
from types import SimpleNamespace

import neo4j_docker
import neo4j_jars
import neo4j_server as script
import pytest
import yaml
from neo4j_jars import ServerError

DOCKER = """
cd "${0%/*}"
case "$*" in
    info) [ -e engine ] ;;
    "compose version") [ -e plugin ] ;;
    *" up --detach") echo up >> calls; [ -e crashes ] || echo 0123abcd > running ;;
    *" down") echo down >> calls; : > running ;;
    *" ps --quiet --status=running") cat running ;;
    *" logs "*) echo "Invalid memory configuration" ;;
    *) exit 1 ;;
esac
"""


@pytest.fixture(autouse=True)
def programs(tmp_path_factory, monkeypatch):
    """A folder at the front of PATH. Its `docker` has no engine until the file `engine` is there."""
    folder = tmp_path_factory.mktemp("programs")
    for name in ("running", "calls"):
        (folder / name).touch()
    install(folder / "docker", DOCKER)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("NEO4J_PASSWORD", "long enough")
    return folder


@pytest.fixture
def docker(programs, neo4j_server, monkeypatch):
    """Docker with Compose, whose container is the tests' server."""
    for name in ("engine", "plugin"):
        (programs / name).touch()
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j_server.password)
    monkeypatch.setenv("NEO4J_BOLT_PORT", neo4j_server.uri.rpartition(":")[2])
    return programs


def install(program, source):
    program.write_text(f"#!/bin/sh\n{source}")
    program.chmod(0o755)


def calls(docker):
    return (docker / "calls").read_text().split()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return str(free.getsockname()[1])


@pytest.mark.parametrize("password", ["short", "@@long enough"])
def test_the_user_must_choose_a_password_that_neo4j_takes(tmp_path, monkeypatch, password):
    monkeypatch.setenv("NEO4J_PASSWORD", password)
    with pytest.raises(ServerError, match="NEO4J_PASSWORD"):
        script.start(tmp_path)


def test_a_port_in_use_is_named(tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("NEO4J_BOLT_PORT", str(taken.getsockname()[1]))
        with pytest.raises(ServerError, match="set NEO4J_BOLT_PORT"):
            script.start(tmp_path)


def test_a_stale_process_number_is_not_taken_for_the_server(tmp_path):
    (tmp_path / "pid").write_text(str(os.getpid()))
    assert script._running(tmp_path) is None


def test_docker_without_compose_leaves_it_to_java(programs, tmp_path, monkeypatch, capsys):
    (programs / "engine").touch()
    for variable in ("NEO4J_BOLT_PORT", "NEO4J_HTTP_PORT"):
        monkeypatch.setenv(variable, free_port())
    monkeypatch.setattr(neo4j_jars, "start", lambda *_, **__: SimpleNamespace(pid=os.getpid()))
    script.start(tmp_path)
    script.stop(tmp_path)
    printed = capsys.readouterr()
    assert "no Compose plugin" in printed.err
    assert f"with its data in {tmp_path}" in printed.out
    assert calls(programs) == []


@pytest.mark.parametrize("password", ["with/two/slashes", "--leading-dash", "$HOME 'and' \"quotes\" *"])
def test_the_container_passes_the_password_on_as_text(programs, password):
    service = yaml.safe_load(neo4j_docker.COMPOSE_FILE.read_text())["services"]["neo4j"]
    for program in ("neo4j-admin", "neo4j"):
        install(programs / program, 'printf "%s\\n" "$@"')
    command = [word.replace("$$", "$") for word in service["command"]]
    done = subprocess.run(command, env=os.environ | {"PASSWORD": password}, capture_output=True, text=True)
    assert done.stdout.splitlines() == ["dbms", "set-initial-password", "--", password, "console"]
    assert "NEO4J_AUTH" not in service["environment"]


@pytest.mark.neo4j
def test_the_container_is_started_once_and_stopped(docker, tmp_path, capsys):
    script.start(tmp_path)
    script.start(tmp_path)
    script.stop(tmp_path)
    assert calls(docker) == ["up", "down"]
    assert capsys.readouterr().out.count("Neo4j is running, with its data in the Docker volume") == 2


@pytest.mark.neo4j
@pytest.mark.parametrize(("running", "expected"), [("", ["up", "down"]), ("0123abcd", [])])
def test_another_password_on_an_old_volume_is_named(docker, neo4j_server, tmp_path, monkeypatch, running, expected):
    (docker / "running").write_text(running)
    monkeypatch.setenv("NEO4J_PASSWORD", "another password")
    with pytest.raises(ServerError, match="has another password"):
        script.start(tmp_path)
    assert calls(docker) == expected
    # A good login also clears the server's count of failures, for the tests that follow.
    assert neo4j_docker.has_gds(neo4j_server.uri, neo4j_server.password)


@pytest.mark.neo4j
def test_a_server_without_gds_is_not_called_ready(docker, tmp_path, monkeypatch):
    asking = neo4j_docker.statement
    monkeypatch.setattr(neo4j_docker, "statement", lambda *name: asking(*name).replace("gds.", "absent."))
    with pytest.raises(ServerError, match="without Graph Data Science"):
        script.start(tmp_path)


@pytest.mark.neo4j
def test_a_container_that_exits_shows_its_log(docker, tmp_path):
    (docker / "crashes").touch()
    with pytest.raises(ServerError, match="Invalid memory configuration"):
        script.start(tmp_path)
