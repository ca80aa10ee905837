"""Find a spaCy pipeline, fetching the English one if it is not on this machine."""

import asyncio
import logging
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import platformdirs

from termweave.loaders.errors import InputError
from termweave.service.storage.settings import ENGLISH_MODEL

_VERSION = "3.8.0"
_SHA256 = bytes.fromhex("27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121")

log = logging.getLogger("termweave")


def locate(model: str) -> str:
    """Return what `spacy.load` takes for `model`: a folder, or the name of an installed pipeline."""
    if Path(model, "config.cfg").is_file() or (model.isidentifier() and find_spec(model)):
        return model
    if model != ENGLISH_MODEL:
        raise InputError(
            f"{model} is neither an installed spaCy pipeline nor a folder with a config.cfg. "
            "Install it with `python -m spacy download NAME`, or give --spacy-model its folder."
        )
    cached = platformdirs.user_cache_path("termweave") / f"{ENGLISH_MODEL}-{_VERSION}"
    if not cached.is_dir():
        log.warning("Fetching spaCy's English model (13 MB) from conda-forge into %s. This happens once.", cached)
        _fetch(cached)
    return str(cached)


def _fetch(target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        package = Path(scratch, "package")
        try:
            with ThreadPoolExecutor(1) as thread:  # A notebook's own thread already runs an event loop.
                thread.submit(asyncio.run, _download(package, Path(scratch, "index"))).result()
        except Exception as error:  # rattler's errors share no base class.
            raise InputError(
                f"Could not fetch spaCy's English model: {str(error).splitlines()[0]}. "
                f"Install {ENGLISH_MODEL} yourself, or give --spacy-model its folder."
            ) from error
        try:
            (package / "site-packages" / ENGLISH_MODEL / target.name).rename(target)
        except OSError:
            if not target.is_dir():  # Otherwise another process was quicker.
                raise


async def _download(destination: Path, index: Path) -> None:
    from rattler import Client, Gateway, package_streaming

    spec = f"spacy-model-{ENGLISH_MODEL} =={_VERSION}"
    found = await Gateway(cache_dir=index).query(["conda-forge"], ["noarch"], [spec], recursive=False)
    urls = [record.url for record in found[0] if record.sha256 == _SHA256]
    if not urls:
        raise LookupError("the channel has no package with the expected checksum")
    digest, _ = await package_streaming.download_and_extract(Client(), urls[0], destination, _SHA256)
    if digest != _SHA256:
        raise LookupError("the download has the wrong checksum")
