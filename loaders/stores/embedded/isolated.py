"""Run an analyst's statement in a process of its own, which is ended if it takes too much memory or time.

The engine's limits cover neither: it builds a list such as `range(1, 10000000000)` outside its buffers, and looks at
its clock only between rows. Run as a program, this module is that process.
"""

import json
import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from termweave.loaders.errors import InputError, StoreError
from termweave.loaders.processes import TooMuchMemoryError, run_bounded
from termweave.loaders.stores import answers
from termweave.loaders.stores.embedded import engine

_AT_ONCE = threading.BoundedSemaphore(4)
# The engine's own time-out comes first where it works. This allows for starting the process as well.
_GRACE_SECONDS = 3


def answer(path: Path, cypher: str, parameters: Mapping[str, Any], timeout: float) -> list[dict[str, Any]]:
    """As `engine.answer`, on the file at `path`."""
    request = pickle.dumps((path, cypher, dict(parameters), timeout, answers.MAX_ROWS))
    try:
        with _AT_ONCE:
            process = run_bounded(__name__, request, seconds=timeout + _GRACE_SECONDS, memory=engine.QUERY_MEMORY)
    except subprocess.TimeoutExpired as error:
        raise answers.timed_out(timeout) from error
    except TooMuchMemoryError as error:
        raise engine.out_of_memory() from error
    if process.returncode:
        errors = process.stderr.decode(errors="replace").strip()
        cause = errors.rpartition("\n")[2] or f"exit status {process.returncode}"
        raise StoreError(f"The embedded store failed on this query ({cause}). Simplify it, or run it on Neo4j.")
    reply = json.loads(process.stdout)
    if isinstance(reply, dict):
        raise (InputError if reply["input"] else StoreError)(reply["message"])
    return list(reply)


def _serve() -> Any:
    path, cypher, parameters, timeout, answers.MAX_ROWS = pickle.load(sys.stdin.buffer)
    try:
        with engine.open_file(path) as database:
            return engine.answer(database, cypher, parameters, timeout)
    except RuntimeError as error:
        return {"input": False, "message": str(engine.unreadable(path, error))}
    except (InputError, StoreError) as error:
        return {"input": isinstance(error, InputError), "message": str(error)}


if __name__ == "__main__":
    sys.stdout.write(json.dumps(_serve()))
