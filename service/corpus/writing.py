"""Write a new state of a workspace's documents beside the old one."""

import hashlib
import uuid
from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from termweave.service.corpus.stored import STORED_OCCURRENCES, TEXTS, Corpus
from termweave.service.storage.atomic import parquet
from termweave.service.storage.folder import Folder
from termweave.service.storage.manifest import Manifest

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


def without_orphans(corpus: Corpus, gone: pl.DataFrame, kept: pl.DataFrame) -> pl.DataFrame:
    """Rewrite the parts that hold texts which only `gone` occurrences have, and point `kept` at the new ones."""
    renamed = {}
    for (part,), orphans in gone.join(kept, on="hash", how="anti").group_by("part"):
        texts = corpus.part(part).join(orphans, on="hash", how="anti", maintain_order="left")
        if not texts.is_empty():
            renamed[part] = write_part(corpus.folder, texts)
    return kept.with_columns(pl.col("part").replace(renamed)) if renamed else kept


def commit(
    folder: Folder, manifest: Manifest, occurrences: pl.DataFrame, skipped: pl.DataFrame, replacements: pl.DataFrame
) -> None:
    """Make these the workspace's tables. Only the parts that the occurrences name are kept."""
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
            replacements=_write(folder, f"replacements-{version}.parquet", replacements) if len(replacements) else None,
        )
    )


def corpus_hash(occurrences: pl.DataFrame) -> str | None:
    """Hash what sorted occurrences say of their documents, leaving out their other columns and the files."""
    if occurrences.is_empty():
        return None
    date, labels = pl.col("date").dt.epoch("us").cast(pl.String), pl.col("labels").list.join("\0")
    fields = [pl.col("hash", "id", "source"), pl.col("author").fill_null(""), date.fill_null(""), labels]
    line = pl.concat_str(*fields, pl.lit("\0"), separator="\0")
    return _digest(occurrences.select(line).to_series())[:32]


def _digest(lines: pl.Series) -> str:
    digest = hashlib.sha256()
    for start in range(0, len(lines), 100_000):
        digest.update(lines.slice(start, 100_000).str.join("").item().encode())
    return digest.hexdigest()


def _write(folder: Folder, name: str, table: pl.DataFrame) -> str:
    return folder.add_document_file(name, parquet(table, compression="zstd", compression_level=1, statistics=False))
