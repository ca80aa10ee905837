"""Write a new state of a workspace's documents beside the old one."""

import hashlib
import io
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import polars as pl

from termweave.loaders.errors import WorkspaceError
from termweave.service.corpus.stored import STORED_OCCURRENCES, TEXTS
from termweave.service.storage.folder import DOCUMENTS, Folder, Manifest, replacing

PART_SIZE = 2_000_000
"""Characters of text in a part."""


class PartWriter:
    """Gathers texts that the workspace does not hold yet into new parts."""

    def __init__(self, folder: Folder, occurrences: pl.DataFrame) -> None:
        self._folder = folder
        self._pending: dict[str, tuple[str | None, str]] = {}
        self._size = 0
        self.names: list[str] = occurrences["part"].unique().sort().to_list()
        numbers = occurrences["part"].cast(pl.Enum(self.names)).to_physical()
        self.numbers: dict[str, int] = dict(zip(occurrences["hash"], numbers, strict=True))
        """For each text's hash, the place that its part has, or will have, in `names`."""

    def add(self, texts: Mapping[str, tuple[str | None, str]]) -> None:
        """Take titles and texts by hash."""
        for key, document in texts.items():
            if key not in self.numbers:
                self.numbers[key] = len(self.names)
                self._pending[key] = document
                self._size += len(document[0] or "") + len(document[1])
                if self._size >= PART_SIZE:
                    self.flush()

    def flush(self) -> None:
        """Write what has been gathered."""
        if self._pending:
            titles, texts = zip(*self._pending.values(), strict=True)
            part = pl.DataFrame({"hash": list(self._pending), "title": titles, "text": texts}, schema=TEXTS)
            self.names.append(write_part(self._folder, part))
            self._pending, self._size = {}, 0


def write_part(folder: Folder, texts: pl.DataFrame) -> str:
    """Write texts under a name that depends only on them, and give the name."""
    return _write(folder, f"texts-{_digest(texts['hash'])[:24]}.parquet", texts)


def commit(folder: Folder, manifest: Manifest, occurrences: pl.DataFrame, skipped: pl.DataFrame) -> None:
    """Make these the workspace's occurrences and skips. Only the parts that they name are kept."""
    occurrences = occurrences.select(STORED_OCCURRENCES.names()).sort(
        "hash", "id", "source", "author", "date", pl.col("labels").list.join("\0"), "file", "row"
    )
    skipped = skipped.unique().sort("file", "row", "reason")
    # New names each time, as the old files must stay as they are until the manifest is replaced.
    version = uuid.uuid4().hex[:12]
    folder.commit(
        replace(
            manifest,
            corpus=corpus_hash(occurrences),
            texts=occurrences["part"].unique().sort().to_list(),
            occurrences=_write(folder, f"occurrences-{version}.parquet", occurrences),
            skipped=_write(folder, f"skipped-{version}.parquet", skipped),
        )
    )


def corpus_hash(occurrences: pl.DataFrame) -> str | None:
    """Hash what sorted occurrences say of their documents, leaving out where the files lay."""
    if occurrences.is_empty():
        return None
    date, labels = pl.col("date").dt.epoch("us").cast(pl.String), pl.col("labels").list.join("\0")
    fields = [pl.col("hash", "id", "source"), pl.col("author").fill_null(""), date.fill_null(""), labels]
    line = pl.concat_str(*fields, pl.lit("\0"), separator="\0")
    return _digest(occurrences.select(line).to_series())[:32]


@contextmanager
def reporting_disk_errors(folder: Folder) -> Iterator[None]:
    """Turn a failed write into a message."""
    try:
        yield
    except OSError as error:
        raise WorkspaceError(
            f"Could not write to {error.filename or folder.path}: {error.strerror or error}. "
            "The workspace is as it was. Free some space or check the permissions, and retry."
        ) from error


def _digest(lines: pl.Series) -> str:
    digest = hashlib.sha256()
    for start in range(0, len(lines), 100_000):
        digest.update(lines.slice(start, 100_000).str.join("").item().encode())
    return digest.hexdigest()


def _write(folder: Folder, name: str, frame: pl.DataFrame) -> str:
    # Polars reports a failed write in several ways, and Python in one.
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    with replacing(folder.path / DOCUMENTS / name) as draft:
        draft.write_bytes(buffer.getbuffer())
    return name
