"""A `Pool` on a Dask cluster. Dask runs a task again if its worker dies, and every task is safe to repeat."""

import pickle
import threading
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager
from typing import Any

from termweave.loaders.errors import InputError, TermweaveError
from termweave.service.compute.parallel import Pool
from termweave.service.compute.versions import versions

try:
    import dask
    import distributed
    from distributed.client import FutureCancelledError
except ImportError as error:
    raise InputError("--scheduler needs Dask. Install termweave with its extra: `pip install '.[cluster]'`.") from error

WAIT_SECONDS = 30
"""For the scheduler to answer, and then for a first worker."""
# spaCy's pipelines and BLAS's thread limits belong to the whole process, so a worker's threads take turns.
_ALONE = threading.Lock()
_NO_SIZE_WARNING = {"distributed.admin.large-graph-warning-threshold": "1 TB"}


@contextmanager
def connect(address: str) -> Iterator[Pool]:
    """Use the scheduler at `address`, and leave it running."""
    try:
        client = distributed.Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}: {error}. "
            "Give --scheduler the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from error
    with client, dask.config.set(_NO_SIZE_WARNING):
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The scheduler at {address} has no worker. Start one with `dask worker`.") from error
        try:
            yield Pool(_Cluster(client), max(len(client.nthreads()), 1), is_remote=True)
        except ModuleNotFoundError as error:
            raise InputError(f"{error}. Install termweave on every worker as it is installed here.") from error
        except distributed.KilledWorker as error:
            raise TermweaveError(
                "One task kept killing its workers, most likely out of memory. Raise their --memory-limit."
            ) from error
        except (CancelledError, FutureCancelledError, distributed.client.ClosedClientError) as error:
            raise TermweaveError(f"The scheduler at {address} has gone. Nothing was changed; try again.") from error


class _Cluster(Executor):
    """Sends a function, which may hold a whole classifier, once for all the shards that it is mapped over."""

    def __init__(self, client: Any) -> None:
        self._client, self._executor = client, client.get_executor(pure=False)
        self._function: object = None
        self._sent: object = None

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        # Everything goes as bytes, since Dask would search each row of a shard for its own futures.
        if function is not self._function:
            self._function = function
            self._sent = self._client.submit(_receive, pickle.dumps(function), versions(), pure=False)
        key = f"{getattr(function, 'func', function).__name__.strip('_')}-{uuid.uuid4().hex}"
        future: Future[Any] = self._executor.submit(_run, self._sent, pickle.dumps((args, kwargs)), versions(), key=key)
        return future


def _receive(function: bytes, expected: dict[str, str]) -> Any:
    _require(expected)
    return pickle.loads(function)


def _run(function: Callable[..., Any], arguments: bytes, expected: dict[str, str]) -> Any:
    _require(expected)
    args, kwargs = pickle.loads(arguments)
    with _ALONE:
        return function(*args, **kwargs)


def _require(expected: dict[str, str]) -> None:
    """Each task checks, because workers may join at any time."""
    if unlike := [name for name, version in expected.items() if versions().get(name) != version]:
        raise InputError(
            f"A Dask worker has another version of {', '.join(unlike)}, so its results could differ. "
            "Install the same versions on every machine, and restart the workers."
        )
