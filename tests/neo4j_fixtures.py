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
    from testcontainers.community.neo4j import Neo4jContainer

    password = secrets.token_hex(12)
    server = Neo4jContainer("neo4j:5.26-community", username="neo4j", password=password)
    with server.with_env("NEO4J_PLUGINS", '["graph-data-science"]').with_env(
        "NEO4J_dbms_usage__report_enabled", "false"
    ):
        yield server.get_connection_url(), password


@pytest.fixture(scope="session")
def neo4j_server():
    import neo4j
    from neo4j_jars import temporary_server
    from neo4j_server import docker_runs

    with ExitStack() as stack:
        try:
            uri, password = stack.enter_context(container() if docker_runs() else temporary_server())
        except Exception as error:
            if os.environ.get("CI", "").lower() in {"true", "1"}:
                raise
            pytest.skip(f"No Neo4j could be started: {error}")
        driver = neo4j.GraphDatabase.driver(uri, auth=("neo4j", password), notifications_min_severity="OFF")
        yield Neo4jServer(uri, "neo4j", password, stack.enter_context(driver))
