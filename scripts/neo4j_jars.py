"""Run a real Neo4j with Graph Data Science from Maven Central's jars, on loopback."""

import hashlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

import neo4j
from filelock import FileLock
from java_tools import CACHE, java_home, maven

POM = Path(__file__).with_name("neo4j-pom.xml")
_COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_START_SECONDS = 240
_OPENS = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")]
_SETTINGS = {
    "server.default_listen_address": "127.0.0.1",
    # Without an import folder, LOAD CSV reads any file on the machine.
    "server.directories.import": "import",
    "server.memory.pagecache.size": "1g",
    "dbms.security.procedures.unrestricted": "gds.*",
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "server.bolt.telemetry.enabled": "false",
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
}


class ServerError(Exception):
    """The server could not be fetched, started or stopped."""


def start(
    home: Path, password: str, *, bolt_port: int, http_port: int | None, settings: Mapping[str, str] | None = None
) -> subprocess.Popen[bytes]:
    """Start a server that keeps its data in `home`, and wait until it answers. It outlives this process."""
    java, jars = str(java_home() / "bin" / "java"), _jars()
    _configure(home, jars, bolt_port, http_port, settings or {})
    if not (home / "data" / "databases" / "system").exists():
        _set_password(java, home, jars, password)
    command = [java, "-Xmx3g", "-XX:+UseParallelGC", *_OPENS]
    command += ["-cp", os.pathsep.join(str(jars / folder / "*") for folder in ("plugins", "lib"))]
    command += ["org.neo4j.server.CommunityEntryPoint", f"--home-dir={home}", f"--config-dir={home / 'conf'}"]
    with (home / "console.log").open("wb") as log:
        server = subprocess.Popen(
            [*command, "--console-mode"], stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
    try:
        _wait(server, home, bolt_port, password)
    except BaseException:
        server.kill()
        server.wait()
        raise
    return server


@contextmanager
def temporary_server(
    imported: Path | None = None, settings: Mapping[str, str] | None = None
) -> Iterator[tuple[str, str]]:
    """The URI and password of a server on a free port, which is stopped and deleted afterwards.

    It starts empty, or with the files that `termweave export-graph --format neo4j` wrote to `imported`.
    `settings` are added to its configuration.
    """
    password = secrets.token_hex(12)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with TemporaryDirectory(prefix="termweave-neo4j-") as home, ExitStack() as stop:
        if imported:
            _import(Path(home), imported, port)
        server = stop.enter_context(start(Path(home), password, bolt_port=port, http_port=None, settings=settings))
        stop.callback(server.kill)
        yield f"bolt://127.0.0.1:{port}", password


def _jars() -> Path:
    folder = CACHE / f"jars-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    with FileLock(CACHE / "jars.lock"):
        if not (folder / "complete").exists():
            print(f"Fetching Neo4j from Maven Central into {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            command = [str(maven()), "--batch-mode", "--quiet", f"--file={POM}", _COPY_JARS]
            # In lib/, GDS says that it is registered but has no procedures.
            for part, choice in (("lib", "exclude"), ("plugins", "include")):
                options = [f"-D{choice}GroupIds=org.neo4j.gds", f"-DoutputDirectory={folder / part}"]
                options += ["-DincludeScope=runtime", f"-DmarkersDirectory={folder / 'markers'}"]
                _run([*command, *options], "fetch Neo4j from Maven Central", JAVA_HOME=str(java_home()))
            (folder / "complete").touch()
    return folder


def _configure(home: Path, jars: Path, bolt_port: int, http_port: int | None, more: Mapping[str, str]) -> None:
    home.mkdir(mode=0o700, exist_ok=True)
    for folder in ("conf", "import"):
        (home / folder).mkdir(exist_ok=True)
    settings = {
        **_SETTINGS,
        "server.directories.lib": (jars / "lib").as_posix(),
        "server.directories.plugins": (jars / "plugins").as_posix(),
        "server.bolt.listen_address": f":{bolt_port}",
        "server.bolt.advertised_address": f"127.0.0.1:{bolt_port}",
        **({"server.http.listen_address": f":{http_port}"} if http_port else {"server.http.enabled": "false"}),
        **more,
    }
    (home / "conf" / "neo4j.conf").write_text("".join(f"{key}={value}\n" for key, value in settings.items()), "utf-8")


def _set_password(java: str, home: Path, jars: Path, password: str) -> None:
    quoted = password.replace("\\", "\\\\").replace('"', '\\"')
    # An argument file keeps the password out of the process list.
    with NamedTemporaryFile("w", dir=home) as arguments:
        arguments.write(f'org.neo4j.cli.AdminTool dbms set-initial-password -- "{quoted}"')
        arguments.flush()
        command = [java, "-cp", str(jars / "lib" / "*"), f"@{arguments.name}"]
        _run(command, "set the password", NEO4J_HOME=str(home), NEO4J_CONF=str(home / "conf"))


def _import(home: Path, folder: Path, port: int) -> None:
    jars = _jars()
    _configure(home, jars, port, None, {})
    command = [str(java_home() / "bin" / "java"), *_OPENS, "-cp", str(jars / "lib" / "*"), "org.neo4j.cli.AdminTool"]
    command += ["database", "import", "full", "@import.args", "--", "neo4j"]
    _run(command, "import the files", folder, NEO4J_HOME=str(home), NEO4J_CONF=str(home / "conf"))


def _run(command: list[str], purpose: str, folder: Path | None = None, /, **environment: str) -> None:
    done = subprocess.run(command, cwd=folder, env={**os.environ, **environment}, capture_output=True, text=True)
    if done.returncode:
        raise ServerError(f"Could not {purpose}:\n{(done.stdout + done.stderr)[-2000:]}")


def _wait(server: subprocess.Popen[bytes], home: Path, port: int, password: str) -> None:
    log = home / "console.log"
    deadline = time.monotonic() + _START_SECONDS
    # Wait on its own log, so that the password is never sent to something else that holds the port.
    while b"Started." not in log.read_bytes():
        if server.poll() is not None or time.monotonic() > deadline:
            raise ServerError(f"Neo4j did not start. The end of {log}:\n{log.read_text(errors='replace')[-2000:]}")
        time.sleep(0.2)
    try:
        with neo4j.GraphDatabase.driver(f"bolt://127.0.0.1:{port}", auth=("neo4j", password)) as driver:
            driver.verify_connectivity()
    except neo4j.exceptions.AuthError as error:
        raise ServerError(f"The database in {home} has another password. Set NEO4J_PASSWORD to that one.") from error
