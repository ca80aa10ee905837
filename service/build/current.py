"""Keep a workspace's build in step with its documents and settings."""

import logging
import threading
from dataclasses import asdict, replace
from typing import Any

from termweave.loaders.errors import WorkspaceError
from termweave.loaders.progress import Progress
from termweave.service.build.origin import Origin, full_build_name
from termweave.service.build.stored import Build
from termweave.service.compute.workers import Workers
from termweave.service.corpus.stored import Corpus
from termweave.service.storage.derived import Derived
from termweave.service.storage.folder import BUILDS, BusyError, Folder
from termweave.service.storage.manifest import Manifest
from termweave.service.storage.seals import is_whole
from termweave.service.storage.settings import NO_ENCODER, Settings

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

    def make(self, changes: dict[str, Any], *, full: bool = False, wait: bool = True) -> None:
        """Build with the saved settings and `changes` to them, unless that build is there already.

        It may be an update of the last build, unless it must be `full`.
        """
        with self.folder.writing(wait=wait) as manifest:
            if not manifest.texts:
                raise WorkspaceError(f"{self.folder.path} holds no documents. Add some with `termweave ingest PATH`.")
            settings = Settings(**manifest.settings | changes)
            last = self._last(manifest)
            is_current = last is not None and (last.origin.corpus, last.settings) == (manifest.corpus, settings)
            if last and is_current and not (full and last.origin.parent) and not _can_gain_encoder(last):
                return
            from termweave.service.build.builder import write_build

            self.close()
            name = write_build(
                self.folder.path / BUILDS,
                Corpus(self.folder, manifest),
                settings,
                earlier=last,
                full=full or is_current,
                workers=self.workers,
                progress=self.progress,
            )
            del last  # Its files are about to be deleted.
            self.folder.commit(replace(manifest, settings=asdict(settings), build=name))
            self.derived.sweep()

    def name(self) -> str:
        """Return the name of the build of today's documents and settings. If there is none, that of a full one."""
        manifest = self.folder.manifest()
        build = self._stored(manifest)
        return build.name if build else full_build_name(manifest.corpus, Settings(**manifest.settings))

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
        build = self._last(manifest)
        return build if build and build.origin.corpus == manifest.corpus else None

    def _last(self, manifest: Manifest) -> Build | None:
        """Return the manifest's build, of whatever documents, if it is whole and this code made it."""
        settings = Settings(**manifest.settings)
        path = self.folder.path / BUILDS / str(manifest.build)
        origin = Origin.load(path)
        if origin is None or origin.name(settings) != manifest.build or not is_whole(path):
            return None
        return Build(path, settings, origin)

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
