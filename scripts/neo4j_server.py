"""Start or stop a local Neo4j with Graph Data Science: by Docker Compose where that runs, else on Java.

The password comes from NEO4J_PASSWORD, and the ports from NEO4J_BOLT_PORT (7687) and NEO4J_HTTP_PORT (7474).
"""

import argparse
import getpass
import os
import socket
import sys
from pathlib import Path

import neo4j_docker
import neo4j_jars
import psutil
from neo4j_jars import ServerError

ROOT = Path(__file__).resolve().parents[1]


def start(home: Path) -> None:
    """Start the server, unless it already runs."""
    if _running(home):
        print("Neo4j is already running. Stop it with `make neo4j-stop`.")
        return
    password = _password()
    bolt, http = int(os.environ.get("NEO4J_BOLT_PORT", 7687)), int(os.environ.get("NEO4J_HTTP_PORT", 7474))
    if _compose_runs():
        neo4j_docker.start(password, bolt)
        data = "the Docker volume termweave_data"
    else:
        _check_free(bolt, "NEO4J_BOLT_PORT")
        _check_free(http, "NEO4J_HTTP_PORT")
        server = neo4j_jars.start(home, password, bolt_port=bolt, http_port=http)
        (home / "pid").write_text(str(server.pid))
        data = str(home)
    print(f"Neo4j is running, with its data in {data} and its Browser at http://127.0.0.1:{http}.")
    print("With NEO4J_PASSWORD set, use it by:")
    print(f"  export TERMWEAVE_NEO4J_URI=bolt://127.0.0.1:{bolt}")


def stop(home: Path) -> None:
    """Stop the server. Its data stays."""
    if server := _running(home):
        server.terminate()
        server.wait()
    elif _compose_runs():
        neo4j_docker.stop()
    (home / "pid").unlink(missing_ok=True)
    print("Neo4j is stopped.")


def _compose_runs() -> bool:
    if not neo4j_docker.engine_runs():
        return False
    if not neo4j_docker.has_compose():
        print("Docker has no Compose plugin here, so Java takes its place.", file=sys.stderr)
        return False
    return True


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
    if password.startswith("@@"):
        raise ServerError("Neo4j's tools would read a leading @@ as @. Set NEO4J_PASSWORD to another password.")
    return password


def _check_free(port: int, variable: str) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise ServerError(f"Port {port} is not free. Stop what uses it, or set {variable}.") from error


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
