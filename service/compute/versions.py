"""Name the code that turns files into results, so that work done by other code is never mixed in."""

import hashlib
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from importlib.resources import files
from pathlib import Path

_LIBRARIES = (
    *("chardet", "lxml", "pypdfium2", "python-calamine", "python-dateutil", "python-docx", "trafilatura"),
    *("bibtexparser", "feedparser", "pylatexenc", "pysubs2", "python-oxmsg", "python-pptx", "rispy", "striprtf"),
    *("idna", "publicsuffixlist", "simplemma", "w3lib", "webvtt-py"),
    *("faiss-cpu", "gensim", "icu4py", "numpy", "polars", "pycld2", "scipy", "spacy", "thinc"),
    *("onnxruntime", "scikit-learn", "scikit-network", "tokenizers", "ladybug"),
)


@cache
def versions() -> dict[str, str]:
    """Return the versions of the libraries that shape results, and a hash of termweave's own source."""
    source = hashlib.sha256()
    for package in ("termweave.loaders", "termweave.service"):
        for file in sorted(Path(str(files(package))).rglob("*.py")):
            source.update(file.read_bytes())
    return {"termweave": source.hexdigest()[:16]} | {name: _version(name) for name in _LIBRARIES}


def _version(library: str) -> str:
    try:
        return version(library)
    except PackageNotFoundError:  # Another build, such as onnxruntime-gpu, stands in for it.
        return ""
