"""Remove documents everywhere: from the folder, the saved work, the classifiers and each server that has the graph.

One rule decides what else goes: afterwards nothing stored holds a word that no document holds. Work without such a
word stays, dormant if its document is gone. Each step can be killed and repeated. The manifest lists the source under
`removing` from the commit until every server is done.
"""

import logging
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from termweave.loaders.errors import LossError, StoreError, TermweaveError
from termweave.service.build.current import CurrentBuild
from termweave.service.build.stored import Build
from termweave.service.corpus import remove as documents
from termweave.service.corpus.stored import Corpus
from termweave.service.expansion import redaction, saved
from termweave.service.storage import outside
from termweave.service.storage.atomic import delete_drafts
from termweave.service.storage.folder import DOCUMENTS, EXPANSIONS, MODELS, ChangedError, Folder
from termweave.service.storage.stamps import digest
from termweave.service.sync.graph import Graph
from termweave.service.sync.server import ServerGraph

log = logging.getLogger("termweave")


@dataclass(frozen=True)
class _Remainder:
    """The documents that stay, by hash, and a build that has them all."""

    hashes: Collection[str]
    corpus: Corpus
    build: Build | None

    def lacks(self, words: Iterable[str]) -> set[str]:
        """Return those of `words` that none of the documents holds, as `search` matches them."""
        listed = sorted(words)
        if self.build is None or not listed:
            return set(listed)
        stays = self.corpus.hashes.is_in(list(self.hashes)).to_numpy()
        counts = self.build.index.count(listed) @ stays.astype(np.int64)
        return {word for word, count in zip(listed, counts, strict=True) if not count}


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
        has_words = servers or _models(folder) or saved.names(folder) or outside.read(folder).excluded_terms
        return bool(has_words) and not selection.kept.is_empty()

    build = builds.open()[1] if needs_build() else None
    remainder = _Remainder(set(selection.kept["hash"]), corpus, build)
    with folder.writing() as manifest, folder.working():
        if manifest.occurrences != corpus.manifest.occurrences or (needs_build() and not build):
            raise ChangedError("The workspace changed meanwhile. Nothing was removed; try again.")
        expansions = [saved.load(folder, name) for name in saved.names(folder)]
        gone = remainder.lacks(set(outside.read(folder).excluded_terms).union(*map(redaction.words, expansions)))
        models = [model for model in _models(folder) if remainder.lacks(_words_learnt(model, corpus, selection))]
        on_servers = [sorted(remainder.lacks(server.server().words())) for server in servers]

        losses = sum((redaction.losses(expansion, gone) for expansion in expansions), Counter[str]())
        losses["classifier(s)"] = len(models)
        for server, terms in zip(servers, on_servers, strict=True):
            losses += _losses_on(server, terms)
        if selection.is_likely_slip:
            losses[f"record(s), which is all that lies under {selection.source}"] = len(selection.gone)
        _require_consent(losses, yes=yes)

        for expansion in expansions:
            redaction.redact(folder, expansion, gone, remainder.hashes)
        for model in models:
            model.unlink()
        delete_drafts(folder.path / MODELS)
        with outside.editing(folder) as known:
            known.excluded_terms = [term for term in known.excluded_terms if term not in gone]
        for server, terms in zip(servers, on_servers, strict=True):
            server.server().forget(documents_kept=remainder.hashes, terms=terms)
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
    remainder = _Remainder(set(corpus.hashes), corpus, build)
    terms = sorted(remainder.lacks(server.server().words()))
    _require_consent(_losses_on(server, terms), yes=yes)
    server.server().forget(documents_kept=remainder.hashes, terms=terms)
    if build:
        server.build({})
    else:
        server.publish()


def _models(folder: Folder) -> list[Path]:
    return sorted(folder.path.glob(f"{MODELS}/*.model"))


def _words_learnt(model: Path, corpus: Corpus, selection: documents.Selection) -> set[str]:
    from termweave.service.classification.traces import words_learnt

    return words_learnt(model, corpus.with_texts(selection.gone, "title", "text")) if len(selection.gone) else set()


def _losses_on(server: ServerGraph, terms: list[str]) -> Counter[str]:
    return Counter(
        {f"label(s), note(s) and link(s) on terms in {server.place.uri}": server.server().additions_on(terms)}
    )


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
