"""Look for words in a folder, inside its compressed files too."""

import io
import zipfile

import polars as pl

CHECKSUM_BYTES = 4


def files_with(word, folder):
    return sorted(
        path.name for path in folder.rglob("*") if path.is_file() and word.encode() in _plain(path.read_bytes())
    )


def _plain(content):
    for body in (content, content[CHECKSUM_BYTES:]):
        if body.startswith(b"PAR1") and body.endswith(b"PAR1"):
            return repr(pl.read_parquet(body).rows()).lower().encode()
        if body.startswith(b"ARROW1"):
            return repr(pl.read_ipc(body).rows()).lower().encode()
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return b"".join(_plain(archive.read(name)) for name in archive.namelist())
    return content.lower()
