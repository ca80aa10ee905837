"""Find a pretrained model: in a folder, in the Hugging Face cache, or else by downloading it once."""

import logging
import os
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from termweave.loaders.errors import InputError

T = TypeVar("T")

log = logging.getLogger("termweave")


def fetch(name: str, load: Callable[[bool], T], *, remedy: str) -> T:
    """Return `load(local_only)`, going to the network only for a name that is not on this machine."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        try:
            return load(True)
        except OSError:
            if Path(name).exists() or name.startswith((".", "/", "~")):
                raise
        log.warning("Fetching the model %s from Hugging Face. This happens once, and sends no document.", name)
        return load(False)
    except Exception as error:  # The hub, its HTTP client and each file format have errors of their own.
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        raise InputError(f"Could not load the model {name}: {cause}. {remedy}") from error
