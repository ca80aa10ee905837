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
        self._folder, self._cache, self._options = folder, Cache(folder, "files"), repr(options)
        state = str(folder.manifest().occurrences)
        saved = json.loads(self._cache.get(state)) if state in self._cache else {}
        self._entries = {file: Entry(*entry) for file, entry in saved.items()}
        self._reading: dict[str, str] = {}
        self.unchanged: dict[str, Entry] = {}
        """The files that this ingest passed over."""

    def passes_over(self, place: Place, status: os.stat_result) -> bool:
        """Tell whether this very file was read before, under the same name and options."""
        marks = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        stamp = f"{marks} {place.name} {self._options}"
        if (entry := self._entries.pop(place.file, None)) and entry.stamp == stamp:
            self.unchanged[place.file] = entry
            return True
        # A file that was written within its clock's last tick could change again and keep its times.
        tick = _SECOND // 50 if status.st_ctime_ns % (_SECOND // 100) else 2 * _SECOND
        if time.time_ns() - status.st_ctime_ns > tick:
            self._reading[place.file] = stamp
        return False

    def save(self, found: Iterable[tuple[str, int]], skips: list[Skip]) -> None:
        """After the commit, note the files just read. `found` counts the occurrences of each file or archive member."""
        counts, skipped = Counter[str](), Counter(self._holder(skip.file) for skip in skips)
        for file, count in found:
            counts[self._holder(file)] += count
        # A file that failed as a whole may do better next time, as when a time limit stopped it.
        failed = {"", *(self._holder(skip.file) for skip in skips if skip.broken and skip.row is None)}
        read = {file: Entry(self._reading[file], counts[file], skipped[file]) for file in counts.keys() - failed}
        state = str(self._folder.manifest().occurrences)
        with suppress(OSError):  # The documents are in. Without this entry, the next ingest only reads more.
            self._cache.keep([])
            if entries := self._entries | self.unchanged | read:
                self._cache.put(state, json.dumps(entries).encode())

    def _holder(self, file: str) -> str:
        while file and file not in self._reading:
            file = file.rpartition("/")[0]
        return file
