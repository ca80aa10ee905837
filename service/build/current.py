"""Keep a workspace's build in step with its documents and settings."""

import logging
import threading
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from termweave.loaders.errors import WorkspaceError
from termweave.loaders.progress import Progress
from termweave.service.build.stored import Build, build_name
from termweave.service.compute.workers import Workers
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.atomic import delete, replacing
from termweave.service.storage.derived import Derived
from termweave.service.storage.folder import BUILDS, BusyError, Folder
from termweave.service.storage.manifest import Manifest
from termweave.service.storage.seals import is_whole
from termweave.service.storage.settings import NO_ENCODER, Settings

if TYPE_CHECKING:
    from termweave.service.build.builder import Meanwhile

log = logging.getLogger("termweave")


class CurrentBuild:
    """The open build. Each call checks the manifest, so another process's changes are seen. Threads may share it."""

    def __init__(self, folder: Folder, workers: Workers, progress: Progress) -> None:
        self.folder, self.workers, self.progress = folder, workers, progress
        self.derived = Derived(folder)
        self._opening, self._building = threading.Lock(), threading.Lock()
        self._open: tuple[Corpus, Build] | None = None

    def ready(self) -> tuple[Corpus, Build] | None:
        """Return the documents and their build, unless that is missing, damaged or out of date."""
        with self._opening:
            manifest = self.folder.manifest()
            if self._open is None or self._open[0].manifest != manifest:
                build = self._stored(manifest)
                self._open = (Corpus(self.folder, manifest), build) if build else None
            return self._open

    def open(self) -> tuple[Corpus, Build]:
        """Return the documents and their build, which is made first if need be."""
        while (opened := self.ready()) is None:
            with self._building:
                if self.ready() is None:
                    self._catch_up()
        return opened

    def make(self, changes: dict[str, Any], meanwhile: "Meanwhile | None" = None, *, wait: bool = True) -> None:
        """Build with the saved settings and `changes` to them, unless that build is there already."""
        with self.folder.writing(wait=wait) as manifest:
            if not manifest.texts:
                raise WorkspaceError(f"{self.folder.path} holds no documents. Add some with `termweave ingest PATH`.")
            settings = Settings(**manifest.settings | changes)
            wanted = replace(manifest, settings=asdict(settings), build=build_name(manifest.corpus, settings))
            stored = self._stored(manifest) if wanted.build == manifest.build else None
            if stored and not _can_gain_encoder(stored):
                return
            from termweave.service.build.builder import write_build

            target, corpus = self.folder.path / BUILDS / str(wanted.build), Corpus(self.folder, manifest)
            self.close()
            delete(target)
            with replacing(target) as draft:
                write_build(draft, corpus, settings, workers=self.workers, progress=self.progress, meanwhile=meanwhile)
            self.folder.commit(wanted)
            self.derived.sweep()

    def name(self) -> str:
        """Return the name that the build of today's documents and settings has, or will have."""
        manifest = self.folder.manifest()
        return build_name(manifest.corpus, Settings(**manifest.settings))

    def close(self) -> None:
        """Let go of the build."""
        self._open = None

    def close_if_damaged(self) -> bool:
        """Let go of a build whose files were damaged after it was opened, and tell whether that was so."""
        opened = self._open
        if opened is None or is_whole(opened[1].files.path):
            return False
        self.close()
        return True

    def _stored(self, manifest: Manifest) -> Build | None:
        settings = Settings(**manifest.settings)
        path = self.folder.path / BUILDS / build_name(manifest.corpus, settings)
        return Build(path, settings) if path.name == manifest.build and is_whole(path) else None

    def _catch_up(self) -> None:
        if self.folder.manifest().texts:
            log.warning("The build is missing, damaged or older than the documents. Building first.")
        while True:
            try:
                return self.make({})
            except BusyError:
                self.progress("Waiting for another termweave to finish writing", 0, None)


def _can_gain_encoder(build: Build) -> bool:
    """Tell whether a build went without the default encoder, which can now be had."""
    if build.settings.encoder == NO_ENCODER or build.summary["encoder"] != NO_ENCODER:
        return False
    from termweave.service.build.encoding import choose_encoder

    return choose_encoder(build.settings.encoder, build.documents["language"]) is not None
