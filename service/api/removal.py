"""Remove documents everywhere: from the folder, the saved work, the classifiers and each server that has the graph.

One rule decides what else goes: afterwards nothing stored holds a word that no document holds. Work without such a
word stays, dormant if its document is gone. Each step can be killed and repeated. The manifest lists the source under
`removing` from the commit until every server is done.
"""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from termweave.loaders.errors import LossError, StoreError, TermweaveError
from termweave.loaders.stores.schema import AUTHOR, IDENTIFIER, SOURCE, TERM
from termweave.service.build.current import CurrentBuild
from termweave.service.build.identifiers import identifiers_of
from termweave.service.build.stored import Build
from termweave.service.compute.arrays import Mask
from termweave.service.corpus import remove as documents
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import redaction, saved
from termweave.service.storage import outside
from termweave.service.storage.atomic import delete_drafts
from termweave.service.storage.derived import Derived
from termweave.service.storage.folder import DOCUMENTS, EXPANSIONS, MODELS, ChangedError, Folder
from termweave.service.storage.stamps import digest
from termweave.service.sync.graph import Graph
from termweave.service.sync.server import ServerGraph
from termweave.service.sync.tables import as_keys

log = logging.getLogger("termweave")


@dataclass(frozen=True)
class _Remainder:
    """The occurrences that stay, and a build that has them all."""

    occurrences: pl.DataFrame
    corpus: Corpus
    build: Build | None

    @cached_property
    def hashes(self) -> set[str]:
        """Those of the documents that stay."""
        return set(self.occurrences["hash"])

    @cached_property
    def _stays(self) -> Mask:
        return self.corpus.among(self.occurrences["hash"])

    def lacks(self, words: Iterable[str]) -> set[str]:
        """Return those of `words` that none of the documents holds, as `search` matches them."""
        listed = sorted(words)
        if self.build is None or not listed:
            return set(listed)
        counts = self.build.index.count(listed) @ self._stays.astype(np.int64)
        return {word for word, count in zip(listed, counts, strict=True) if not count}

    def lacks_of(self, server: ServerGraph) -> dict[str, set[str]]:
        """Return, by label, the terms, identifiers, authors and sources of a graph that none of the documents has."""
        held = server.server().keys()
        kept = {AUTHOR.label: self.occurrences["author"], SOURCE.label: self.occurrences["source"]}
        kept[IDENTIFIER.label] = self._identifiers(server.builds.derived)
        lacking = {label: set(held.get(label, ())).difference(as_keys(names)) for label, names in kept.items()}
        return lacking | {TERM.label: self.lacks(held.get(TERM.label, ()))}

    def _identifiers(self, derived: Derived) -> pl.Series:
        if self.build is None:
            return pl.Series(dtype=pl.String)
        found = identifiers_of(derived, self.corpus, self.build)
        held = found.contains.filter(self._stays[found.contains["source"].to_numpy()])
        return found.table["text"].gather(held["target"].unique())


def remove(graph: Graph, source: str | None, *, yes: bool) -> int:
    """Remove a source, or finish the removals that were cut short. Return how many records went."""
    builds, folder = graph.builds, graph.folder
    corpus = Corpus(folder)
    selection = None if source is None else documents.select(corpus, source)
    if source is not None and selection is None and digest(source) not in corpus.manifest.removing:
        raise documents.unknown_source(corpus, source)
    servers, unreached = _servers(graph)
    if selection:
        _remove(builds, corpus, selection, servers, yes=yes)
    builds.close()
    with folder.writing():
        builds.derived.sweep()
    try:
        for server in servers:
            _reload(server, yes=yes)
    except LossError:
        raise
    except TermweaveError as error:
        raise type(error)(
            f"The documents have left the folder, but the graph in Neo4j is not up to date. {error} "
            "Then run this again."
        ) from error
    if not unreached:
        with folder.writing() as manifest:
            folder.commit(replace(manifest, removing=[]))
    for left in (*unreached, *_files_left(folder)):
        log.warning(left)
    return len(selection.gone) if selection else 0


def finish_quietly(graph: Graph) -> None:
    """After a load, finish any removal that could not reach this server, unless work would be lost by it."""
    if graph.folder.manifest().removing and isinstance(graph, ServerGraph):
        try:
            remove(graph, None, yes=False)
        except LossError as error:
            log.warning("A removal is not finished. %s Run `termweave remove` to decide.", error.loss)


def _servers(graph: Graph) -> tuple[list[ServerGraph], list[str]]:
    """Connect to each server that has a graph of this folder. Also describe those that do not answer."""
    named = [graph] if isinstance(graph, ServerGraph) else []
    reached = [server for server in named if server.server().loaded_build()]
    unreached, home = [], outside.home_of(graph.folder)
    for place in outside.read(graph.folder).servers:
        # A record that came with a copy must not draw this user's password to its address.
        if any(server.place.is_at(place) for server in named) or not place.home.is_same(home):
            continue
        server = ServerGraph(graph.builds, place.uri, place.username, place.database)
        try:
            reached += [server] if server.server().loaded_build() else []
        except StoreError as error:
            unreached.append(
                f"Left: the removed text is still in the graph at {place.uri}. {error} Then run `termweave remove`."
            )
    return reached, unreached


def _remove(
    builds: CurrentBuild, corpus: Corpus, selection: documents.Selection, servers: list[ServerGraph], *, yes: bool
) -> None:
    """Count the loss, erase the words from the work and the servers, and last commit the corpus."""
    folder = builds.folder

    def needs_build() -> bool:
        has_words = servers or _models(folder) or saved.names(folder) or outside.read(folder).words
        return bool(has_words) and not selection.kept.is_empty()

    build = builds.open()[1] if needs_build() else None
    remainder = _Remainder(selection.kept, corpus, build)
    with folder.writing() as manifest, folder.working():
        if manifest.occurrences != corpus.manifest.occurrences or (needs_build() and not build):
            raise ChangedError("The workspace changed meanwhile. Nothing was removed; try again.")
        expansions = [saved.load(folder, name) for name in saved.names(folder)]
        gone = remainder.lacks(outside.read(folder).words.union(*map(redaction.words, expansions)))
        models = [model for model in _models(folder) if remainder.lacks(_words_learnt(model, corpus, selection))]
        on_servers = [remainder.lacks_of(server) for server in servers]

        losses = sum((redaction.losses(expansion, gone) for expansion in expansions), Counter[str]())
        losses["classifier(s)"] = len(models)
        for server, erased in zip(servers, on_servers, strict=True):
            losses += _losses_on(server, erased)
        if selection.is_likely_slip:
            losses[f"record(s), which is all that lies under {selection.source}"] = len(selection.gone)
        _require_consent(losses, yes=yes)

        for expansion in expansions:
            redaction.redact(folder, expansion, gone, remainder.hashes)
        for model in models:
            model.unlink()
        delete_drafts(folder.path / MODELS)
        with outside.editing(folder) as known:
            known.forget(gone)
        for server, erased in zip(servers, on_servers, strict=True):
            server.server().forget(documents_kept=remainder.hashes, erased=erased)
        documents.remove(Corpus(folder, manifest), selection)
    typed = {
        word for expansion in expansions for run in expansion.runs for word in (*run.spec.seeds, *run.spec.exclude)
    }
    if left := sorted(typed & gone):
        log.warning(
            "Left: the words that you gave to expansions, in %s: %s.", folder.path / EXPANSIONS, ", ".join(left)
        )


def _reload(server: ServerGraph, *, yes: bool) -> None:
    """Erase what an earlier removal could not reach there, and bring the graph in step."""
    corpus = Corpus(server.folder)
    build = server.builds.open()[1] if corpus.manifest.texts else None
    remainder = _Remainder(corpus.occurrences, corpus, build)
    erased = remainder.lacks_of(server)
    _require_consent(_losses_on(server, erased), yes=yes)
    server.server().forget(documents_kept=remainder.hashes, erased=erased)
    if build:
        server.build({})
    else:
        server.publish()


def _models(folder: Folder) -> list[Path]:
    return sorted(folder.path.glob(f"{MODELS}/*.model"))


def _words_learnt(model: Path, corpus: Corpus, selection: documents.Selection) -> set[str]:
    from termweave.service.classification.traces import words_learnt

    return words_learnt(model, corpus.with_texts(selection.gone, "title", "text")) if len(selection.gone) else set()


def _losses_on(server: ServerGraph, erased: dict[str, set[str]]) -> Counter[str]:
    kind = f"label(s), note(s) and link(s) on terms, identifiers, authors and sources in {server.place.uri}"
    return Counter({kind: server.server().additions_on(erased)})


def _require_consent(losses: Counter[str], *, yes: bool) -> None:
    if +losses and not yes:
        listed = "; ".join(f"{count:,} {kind}" for kind, count in (+losses).items())
        raise LossError(f"This would erase for good: {listed}.")


def _files_left(folder: Folder) -> list[str]:
    """Describe the files that may hold removed words, and are not termweave's to delete."""
    named = folder.manifest().files
    strays = [file for file in folder.path.glob(f"{DOCUMENTS}/*-*.parquet*") if file.name not in named]
    files = [file for file in (*map(Path, outside.read(folder).files), *sorted(strays)) if file.exists()]
    return (
        [f"Left: these files may hold words of the removed documents: {', '.join(map(str, files))}."] if files else []
    )
