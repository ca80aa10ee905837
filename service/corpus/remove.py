"""Take documents out of a workspace's folder."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import polars as pl

from termweave.loaders.errors import InputError
from termweave.loaders.readers.walk import location
from termweave.service.corpus.merging import within
from termweave.service.corpus.stored import Corpus
from termweave.service.corpus.writing import commit, without_orphans
from termweave.service.storage.folder import CACHE
from termweave.service.storage.stamps import digest


@dataclass(frozen=True)
class Selection:
    """What a source, file or folder names in a corpus."""

    source: str
    gone: pl.DataFrame
    kept: pl.DataFrame
    """`gone` and `kept` are occurrences."""
    skipped: pl.DataFrame
    """The skips that stay."""
    is_likely_slip: bool
    """Whether it is a folder around the user, such as `.`, that was never ingested as a whole."""


def select(corpus: Corpus, source: str) -> Selection | None:
    """Find the occurrences of a source, or of a file or folder that was ingested. Return None if it names nothing."""
    if not source.strip():
        raise InputError("Name the source, file or folder to remove.")
    occurrences, path = corpus.stored_occurrences(), source if source.startswith("<") else location(Path(source))
    by_name = (pl.col("source") == source) | (pl.col("file") == f"<{source}>")
    by_path = within([path])
    if occurrences.select(by_path.any() & (by_name & ~by_path).any()).item():
        raise InputError(
            f"{source!r} is both a source and a path, and they hold different documents. "
            f"Write ./{source} for the path, or run this from another folder for the source."
        )
    gone, kept = occurrences.filter(by_name | by_path), occurrences.filter(~(by_name | by_path))
    emptied = set(gone["file"].unique()) - set(kept["file"].unique())
    skipped = corpus.skipped.filter(~by_path, ~pl.col("file").is_in([f"<{source}>", *emptied]))
    if gone.is_empty() and skipped.height == corpus.skipped.height:
        return None
    is_around = Path.cwd().is_relative_to(path) and gone.select(by_path.any()).item()
    return Selection(source, gone, kept, skipped, is_around and digest(path) not in corpus.manifest.folders)


def remove(corpus: Corpus, selection: Selection) -> None:
    """Commit the corpus without the selection, under the workspace's lock.

    A text stays only if it was also found elsewhere. The build and the cache go too, as they hold the removed words.
    """
    folder, manifest = corpus.folder, corpus.manifest
    for entry in folder.rebuildable(CACHE):
        entry.unlink()
    manifest = replace(
        manifest,
        build=manifest.build if selection.gone.is_empty() else None,
        removing=[*manifest.removing, digest(selection.source)],
    )
    kept = without_orphans(corpus, selection.gone, selection.kept)
    commit(folder, manifest, kept, selection.skipped, corpus.replacements)


def unknown_source(corpus: Corpus, source: str) -> InputError:
    """Make the error for a source that names nothing."""
    sources = corpus.columns("source")["source"].unique().sort().to_list()
    near = get_close_matches(source, sources, n=5) or sources[:5]
    hint = f" Its sources include {', '.join(map(repr, near))}." if near else ""
    return InputError(f"The workspace has no source, file or folder {source!r}.{hint}")
