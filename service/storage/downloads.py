"""Download models, once. Every request is made by one HTTP client, which obeys TERMWEAVE_PROXY."""

import hashlib
import logging
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import platformdirs

from termweave.loaders.collector.proxy import choose_proxy
from termweave.loaders.errors import InputError

if TYPE_CHECKING:
    import httpx2

T = TypeVar("T")

# Long enough for Tor to build a circuit, and short enough to wait for on a network that drops every packet.
_TIMEOUT_SECONDS = 15
_HUB_CLIENT = threading.Lock()
"""The hub's library has one client for the whole process, and replacing it would break a download in progress."""

log = logging.getLogger("termweave")


class ModelUnavailableError(InputError):
    """A model is not on this machine, and cannot be downloaded now."""


def models_folder() -> Path:
    """Return the folder that `termweave fetch-models` fills. A model in it is never downloaded."""
    if chosen := os.environ.get("TERMWEAVE_MODELS"):
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_cache_path("termweave") / "models"


def folder_name(model: str) -> str:
    """Spell a model's name as that of a folder, on any system.

    >>> folder_name("maker/model-1.5:int8")
    'maker--model-1.5--int8'
    """
    return re.sub(r"[^\w.@-]", "--", model)


def fetched(model: str) -> Path | None:
    """Return the model's own folder inside `models_folder`, if it is there."""
    folder = models_folder() / folder_name(model)
    return folder if folder.is_dir() else None


def download(url: str, sha256: str, *, name: str, remedy: str) -> bytes:
    """Return the file at `url`, which must have this checksum."""
    import httpx2

    try:
        with _client() as client:
            content = client.get(url).raise_for_status().content
    except (httpx2.HTTPError, OSError, ValueError) as error:
        raise _unavailable(name, _cause(error), remedy) from error
    if hashlib.sha256(content).hexdigest() != sha256:
        raise _unavailable(name, "the file that came has the wrong checksum", remedy)
    return content


def from_hub(name: str, load: Callable[[bool], T], *, remedy: str) -> T:
    """Return `load(local_only)`, going to Hugging Face only for a name that is not on this machine."""
    try:
        with _HUB_CLIENT:
            _confine_hub()
            try:
                return load(True)
            except OSError:
                if Path(name).exists() or name.startswith((".", "/", "~")):
                    raise
            return _download_from_hub(name, load, remedy)
    except InputError:
        raise
    except Exception as error:  # The hub and each file format have errors of their own.
        raise InputError(f"Could not load the model {name}: {_cause(error)}. {remedy}") from error


def _confine_hub() -> None:
    """Leave the hub's library no way out but our client. This is never undone: Transformers has threads that use it."""
    from huggingface_hub import constants, set_client_factory

    set_client_factory(_client)
    # Xet has a client of its own, which would go around the proxy.
    constants.HF_HUB_DISABLE_XET = True
    # With telemetry, even a look into the cache sends a request.
    constants.HF_HUB_DISABLE_TELEMETRY = True


def _download_from_hub(name: str, load: Callable[[bool], T], remedy: str) -> T:
    import httpx2
    from huggingface_hub import constants, get_session
    from huggingface_hub.errors import RepositoryNotFoundError

    if constants.HF_HUB_OFFLINE:
        raise _unavailable(name, "HF_HUB_OFFLINE is set", remedy)
    try:
        # With no network the hub's library retries each file for a long time. Any answer shows that there is one.
        get_session().head(constants.ENDPOINT, follow_redirects=False)
    except (httpx2.HTTPError, OSError, ValueError) as error:
        raise _unavailable(name, _cause(error), remedy) from error
    log.warning("Fetching the model %s from Hugging Face. This happens once, and sends no document.", name)
    try:
        return load(False)
    except RepositoryNotFoundError as error:
        raise InputError(f"{name} is neither a folder nor a model open to you on Hugging Face. {remedy}") from error
    except (httpx2.HTTPError, OSError) as error:
        raise _unavailable(name, _cause(error), remedy) from error


def _client() -> "httpx2.Client":
    """Without TERMWEAVE_PROXY, the client obeys the usual proxy variables. A SOCKS proxy always resolves the names."""
    import httpx2

    transport = None
    if chosen := os.environ.get("TERMWEAVE_PROXY"):
        route = None
        if proxy := choose_proxy(chosen):
            login = (proxy.username, proxy.password) if proxy.username else None
            route = httpx2.Proxy(httpx2.URL(scheme="socks5h", host=proxy.host, port=proxy.port), auth=login)
        # A client that is given a transport reads no other proxy variable, not even NO_PROXY.
        transport = httpx2.HTTPTransport(proxy=route)
    return httpx2.Client(transport=transport, follow_redirects=True, timeout=_TIMEOUT_SECONDS)


def _unavailable(name: str, cause: str, remedy: str) -> ModelUnavailableError:
    route = "the connection" if os.environ.get("TERMWEAVE_PROXY", "") in ("", "none") else "TERMWEAVE_PROXY"
    return ModelUnavailableError(
        f"Could not download the model {name}: {cause}. Check {route}, or bring what `termweave fetch-models` "
        f"fetches to {models_folder()}. {remedy}"
    )


def _cause(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
