"""Remember which files a workspace has read, so that one that has not changed is not read again."""

import json
import os
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Place, Skip
from termweave.service.corpus.rereading import Reading, reading_of
from termweave.service.storage.cache import Cache
from termweave.service.storage.folder import Folder

_SECOND = 10**9


class Entry(NamedTuple):
    """What reading one file gave."""

    stamp: str
    found: int
    skipped: int


class Ledger:
    """It is true of one state of the occurrences, and is kept under that state's name."""

    def __init__(self, folder: Folder, options: ReadOptions) -> None:
        self._folder, self._cache, self._options = folder, Cache(folder, "files"), options
        saved = json.loads(self._cache.get(str(folder.manifest().occurrences)) or "{}")
        self._entries = {file: Entry(*entry) for file, entry in saved.items()}
        self._opened: dict[str, os.stat_result] = {}
        self._stamps: dict[str, str] = {}
        self.unchanged: dict[str, Entry] = {}
        """The files that this ingest passed over."""

    def passes_over(self, place: Place, status: os.stat_result) -> bool:
        """Tell whether this very file was read before, under the same name and options."""
        marks = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        stamp = f"{marks} {place.name} {self._options}"
        if (entry := self._entries.pop(place.file, None)) and entry.stamp == stamp:
            self.unchanged[place.file] = entry
            return True
        self._opened[place.file] = status
        # A file that was written within its clock's last tick could change again and keep its times.
        tick = _SECOND // 50 if status.st_ctime_ns % (_SECOND // 100) else 2 * _SECOND
        if time.time_ns() - status.st_ctime_ns > tick:
            self._stamps[place.file] = stamp
        return False

    def readings(self, files: Iterable[str]) -> dict[str, Reading]:
        """Say how each of these files and archive members was just read. Streams have no reading."""
        holders = {file: self._holder(file) for file in files}
        on_disk = {file: reading_of(file, self._opened[file], self._options) for file in set(holders.values()) - {""}}
        return {file: reading for file, holder in holders.items() if (reading := on_disk.get(holder))}

    def save(self, found: Iterable[tuple[str, int]], skips: list[Skip]) -> None:
        """After the commit, note the files just read. `found` counts the occurrences of each file or archive member."""
        counts, skipped = Counter[str](), Counter(self._holder(skip.file) for skip in skips)
        for file, count in found:
            counts[self._holder(file)] += count
        # A file that failed as a whole may do better next time, as when a time limit stopped it.
        failed = {self._holder(skip.file) for skip in skips if skip.broken and skip.row is None}
        whole = (counts.keys() & self._stamps.keys()) - failed
        read = {file: Entry(self._stamps[file], counts[file], skipped[file]) for file in whole}
        state = str(self._folder.manifest().occurrences)
        with suppress(OSError):  # The documents are in. Without this entry, the next ingest only reads more.
            self._cache.keep([])
            if entries := self._entries | self.unchanged | read:
                self._cache.put(state, json.dumps(entries).encode())

    def _holder(self, file: str) -> str:
        while file and file not in self._opened:
            file = file.rpartition("/")[0]
        return file
