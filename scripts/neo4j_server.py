"""Start or stop a local Neo4j with Graph Data Science: by Docker Compose where Docker runs, else on Java.

The password comes from NEO4J_PASSWORD, and the ports from NEO4J_BOLT_PORT (7687) and NEO4J_HTTP_PORT (7474).
"""

import argparse
import getpass
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import neo4j_jars
import psutil
from neo4j_jars import ServerError

ROOT = Path(__file__).resolve().parents[1]
_COMPOSE = ["docker", "compose", "--file", str(ROOT / "docker-compose.yml")]


def docker_runs() -> bool:
    """Whether a Docker engine answers."""
    return (
        shutil.which("docker") is not None and subprocess.run(["docker", "info"], capture_output=True).returncode == 0
    )


def start(home: Path) -> None:
    """Start the server, unless it already runs."""
    if _running(home):
        print("Neo4j is already running. Stop it with `make neo4j-stop`.")
        return
    password = _password()
    bolt, http = int(os.environ.get("NEO4J_BOLT_PORT", 7687)), int(os.environ.get("NEO4J_HTTP_PORT", 7474))
    if docker_runs():
        _compose(password, "up", "--detach", "--wait")
    else:
        _check_free(bolt, "NEO4J_BOLT_PORT")
        _check_free(http, "NEO4J_HTTP_PORT")
        server = neo4j_jars.start(home, password, bolt_port=bolt, http_port=http)
        (home / "pid").write_text(str(server.pid))
    print(f"Neo4j is running, with its Browser at http://127.0.0.1:{http}. With NEO4J_PASSWORD set, use it by:")
    print(f"  export TERMWEAVE_NEO4J_URI=bolt://127.0.0.1:{bolt}")


def stop(home: Path) -> None:
    """Stop the server. Its data stays."""
    if server := _running(home):
        server.terminate()
        server.wait()
    elif docker_runs():
        _compose("not needed to stop", "down")
    (home / "pid").unlink(missing_ok=True)
    print("Neo4j is stopped.")


def _running(home: Path) -> psutil.Process | None:
    try:
        process = psutil.Process(int((home / "pid").read_text()))
        # After a restart of the machine, the number may belong to another program.
        return process if f"--home-dir={home}" in process.cmdline() else None
    except (FileNotFoundError, ValueError, psutil.Error):
        return None


def _password() -> str:
    password = os.environ.get("NEO4J_PASSWORD") or (getpass.getpass("Neo4j password: ") if sys.stdin.isatty() else "")
    if len(password) < 8:
        raise ServerError("Set NEO4J_PASSWORD to a password of your choice, of at least 8 characters.")
    return password


def _check_free(port: int, variable: str) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise ServerError(f"Port {port} is not free. Stop what uses it, or set {variable}.") from error


def _compose(password: str, *arguments: str) -> None:
    if subprocess.run([*_COMPOSE, *arguments], env={**os.environ, "NEO4J_PASSWORD": password}).returncode:
        raise ServerError("Docker Compose failed. Its message is above.")


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["start", "stop"])
    parser.add_argument("--home", type=Path, default=ROOT / ".neo4j", help="where the Java server keeps its data")
    options = parser.parse_args()
    try:
        (start if options.action == "start" else stop)(options.home.resolve())
    except ServerError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
