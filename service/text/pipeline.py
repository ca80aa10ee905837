"""Find a spaCy pipeline, fetching the English one if it is not on this machine."""

import io
import logging
import shutil
import tarfile
import tempfile
import zipfile
from importlib.util import find_spec
from pathlib import Path

import platformdirs
from backports import zstd

from termweave.loaders.errors import InputError
from termweave.service.storage.downloads import download, fetched
from termweave.service.storage.settings import ENGLISH_MODEL

_VERSION = "3.8.0"
ENGLISH_RELEASE = f"{ENGLISH_MODEL}-{_VERSION}"
_NAME, _BUILD = f"spacy-model-{ENGLISH_MODEL}", "pyhd8ed1ab_0"
_PACKAGE = f"{_NAME}-{_VERSION}-{_BUILD}"
_PACKAGE_URL = f"pkg:conda/{_NAME}@{_VERSION}?build={_BUILD}&channel=conda-forge&subdir=noarch&type=conda"
_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"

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
    return str(_english())


def copy_english(target: Path) -> None:
    """Make `target` a folder that holds the English pipeline."""
    shutil.copytree(_english(), target)


def _english() -> Path:
    cached = fetched(ENGLISH_RELEASE) or platformdirs.user_cache_path("termweave") / ENGLISH_RELEASE
    if not cached.is_dir():
        log.warning("Fetching spaCy's English model (13 MB) from conda-forge into %s. This happens once.", cached)
        remedy = f"You can also install {ENGLISH_MODEL} yourself, or give --spacy-model its folder."
        _unpack(download(_address(), _SHA256, name=ENGLISH_MODEL, remedy=remedy), cached)
    return cached


def _address() -> str:
    from packageurl.contrib.purl2url import get_download_url

    return str(get_download_url(_PACKAGE_URL))  # type: ignore[no-untyped-call]


def _unpack(package: bytes, target: Path) -> None:
    """A .conda package is a zip file that holds its files as one .tar.zst."""
    packed = zipfile.ZipFile(io.BytesIO(package)).read(f"pkg-{_PACKAGE}.tar.zst")
    folder = f"site-packages/{ENGLISH_MODEL}/{target.name}/"
    target.parent.mkdir(parents=True, exist_ok=True)
    with (
        tarfile.open(fileobj=io.BytesIO(zstd.decompress(packed))) as archive,
        tempfile.TemporaryDirectory(dir=target.parent) as scratch,
    ):
        for member in archive:
            if member.name.startswith(folder) and (content := archive.extractfile(member)):
                file = Path(scratch, member.name)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content.read())
        try:
            Path(scratch, folder).rename(target)
        except OSError:
            if not target.is_dir():  # Otherwise another process was quicker.
                raise
