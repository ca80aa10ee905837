"""A real, disposable Neo4j with GDS: from testcontainers where Docker runs, else from Maven Central's jars."""

import os
import secrets
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import pytest


@dataclass(frozen=True)
class Neo4jServer:
    uri: str
    username: str
    password: str = field(repr=False)
    driver: object


@contextmanager
def container():
    """The image and the settings of docker-compose.yml, on a free port and with no volume."""
    import yaml
    from neo4j_docker import COMPOSE_FILE, has_gds
    from testcontainers.community.neo4j import Neo4jContainer
    from testcontainers.core.config import testcontainers_config

    service = yaml.safe_load(COMPOSE_FILE.read_text())["services"]["neo4j"]
    password = secrets.token_hex(12)
    server = Neo4jContainer(service["image"], username="neo4j", password=password)
    for name, value in service["environment"].items():
        if not value.startswith("${"):
            server.with_env(name, value)
    testcontainers_config.max_tries = 600  # Seconds. The image downloads GDS before it starts.
    with server:
        if not has_gds(server.get_connection_url(), password):
            raise RuntimeError("the container could not download Graph Data Science")
        yield server.get_connection_url(), password


@pytest.fixture(scope="session")
def neo4j_server():
    import neo4j
    from neo4j_docker import engine_runs
    from neo4j_jars import temporary_server

    with ExitStack() as stack:
        try:
            uri, password = stack.enter_context(container() if engine_runs() else temporary_server())
        except Exception as error:
            if os.environ.get("CI", "").lower() in {"true", "1"}:
                raise
            pytest.skip(f"No Neo4j could be started: {error}")
        driver = neo4j.GraphDatabase.driver(uri, auth=("neo4j", password), notifications_min_severity="OFF")
        yield Neo4jServer(uri, "neo4j", password, stack.enter_context(driver))
