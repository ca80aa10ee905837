"""Run Neo4j with Graph Data Science in a container, as docker-compose.yml describes it."""

import os
import subprocess
import time
from pathlib import Path

import neo4j
from neo4j_jars import ServerError

from termweave.cypher import statement

COMPOSE_FILE = Path(__file__).resolve().parents[1] / "docker-compose.yml"
# The first start downloads GDS.
_START_SECONDS = 600
_ANSWER_SECONDS = 30


class WrongPasswordError(ServerError):
    """The volume was made with another password."""


def engine_runs() -> bool:
    """Whether a Docker engine answers."""
    return _succeeds("docker", "info")


def has_compose() -> bool:
    """Whether Docker has its Compose plugin."""
    return _succeeds("docker", "compose", "version")


def start(password: str, bolt_port: int) -> None:
    """Start the container unless it runs, and wait until it takes the password and has GDS."""
    # With another password, `up` would replace a container that works.
    was_running = _running()
    if not was_running:
        _compose("up", "--detach", password=password)
    try:
        _wait(password, bolt_port)
    except WrongPasswordError:
        if not was_running:
            stop()  # Its health check would go on trying the wrong password, which locks the right one out.
        raise


def stop() -> None:
    """Remove the container. The volumes stay."""
    _compose("down")


def has_gds(uri: str, password: str) -> bool:
    """Log in, and tell whether the server has Graph Data Science."""
    with neo4j.GraphDatabase.driver(uri, auth=("neo4j", password)) as driver, driver.session() as session:
        return bool(session.run(statement("gds_installed", "neo4j")).data())


def _wait(password: str, bolt_port: int) -> None:
    deadline = time.monotonic() + _START_SECONDS
    while _running() and time.monotonic() < deadline:
        try:
            if has_gds(f"bolt://127.0.0.1:{bolt_port}", password):
                return
            raise ServerError(
                "Neo4j started without Graph Data Science, which the container could not download. Only --engine gds "
                "needs it. To try again, check Docker's network, and run `make neo4j-stop neo4j`."
            )
        except neo4j.exceptions.Neo4jError as error:
            # After a few failures, the server answers with a rate limit rather than a refusal.
            if (error.code or "").startswith("Neo.ClientError.Security."):
                raise WrongPasswordError(
                    "The database in the Docker volume termweave_data has another password, since only the first "
                    "start sets it. Set NEO4J_PASSWORD to that one."
                ) from error
        except neo4j.exceptions.DriverError:
            pass  # It does not listen yet.
        time.sleep(1)
    log = _compose("logs", "--no-color", "--tail=30", capture=True)
    raise ServerError(f"Neo4j does not answer on port {bolt_port}. The end of its log:\n{log}")


def _running() -> bool:
    return bool(_compose("ps", "--quiet", "--status=running", capture=True).strip())


def _compose(*arguments: str, password: str = "only `up` uses it", capture: bool = False) -> str:
    done = subprocess.run(
        ["docker", "compose", "--file", str(COMPOSE_FILE), *arguments],
        env={**os.environ, "NEO4J_PASSWORD": password},
        stdout=subprocess.PIPE if capture else None,
        text=True,
    )
    if done.returncode:
        raise ServerError("Docker Compose failed. Its message is above.")
    return done.stdout or ""


def _succeeds(*command: str) -> bool:
    try:
        return subprocess.run(command, capture_output=True, timeout=_ANSWER_SECONDS).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
