"""Take documents out of a workspace again."""

from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.readers.walk import location
from termweave.service.corpus.merging import within
from termweave.service.corpus.stored import Corpus
from termweave.service.corpus.writing import commit, reporting_disk_errors, write_part
from termweave.service.storage.folder import DOCUMENTS, Folder


def remove(folder: Folder, source: str) -> int:
    """Remove a source, or a file or folder that was ingested, and give the number of occurrences removed.

    A text stays only if it was also found elsewhere. The build and the cache go too, as they hold the removed words.
    """
    if not source.strip():
        raise InputError("Name the source, file or folder to remove.")
    with reporting_disk_errors(folder), folder.writing() as manifest:
        corpus = Corpus(folder, manifest)
        occurrences = corpus.stored_occurrences()
        by_name = pl.col("source") == source
        by_path = within([source if source.startswith("<") else location(Path(source))])
        by_name |= pl.col("file") == f"<{source}>"
        if occurrences.select(by_path.any() & (by_name & ~by_path).any()).item():
            raise InputError(
                f"{source!r} is both a source and a path, and they hold different documents. "
                f"Write ./{source} for the path, or run this from another folder for the source."
            )
        gone, kept = occurrences.filter(by_name | by_path), occurrences.filter(~(by_name | by_path))
        emptied = set(gone["file"].unique()) - set(kept["file"].unique())
        skipped = corpus.skipped.filter(~by_path, ~pl.col("file").is_in([f"<{source}>", *emptied]))
        if gone.is_empty() and skipped.height == corpus.skipped.height:
            raise InputError(_unknown(source, occurrences["source"].unique().sort().to_list()))
        build = manifest.build if gone.is_empty() else None
        folder.clear_cache()
        commit(folder, replace(manifest, build=build), _without_orphans(folder, gone, kept), skipped)
    return gone.height


def _without_orphans(folder: Folder, gone: pl.DataFrame, kept: pl.DataFrame) -> pl.DataFrame:
    """Rewrite the parts that hold texts found nowhere else, and point `kept` at the new ones."""
    orphans = gone.join(kept, on="hash", how="anti")
    renamed = {}
    for (part,), rows in orphans.group_by("part"):
        texts = pl.read_parquet(folder.path / DOCUMENTS / part, glob=False)
        texts = texts.join(rows, on="hash", how="anti", maintain_order="left")
        if not texts.is_empty():
            renamed[part] = write_part(folder, texts)
    return kept.with_columns(pl.col("part").replace(renamed))


def _unknown(source: str, sources: list[str]) -> str:
    near = get_close_matches(source, sources, n=5) or sources[:5]
    hint = f" Its sources include {', '.join(map(repr, near))}." if near else ""
    return f"The workspace has no source, file or folder {source!r}.{hint}"
