"""Subtitles: SubRip, WebVTT, SubViewer and SubStation Alpha. A file is one document, without its time codes."""

import io
import re
from collections.abc import Iterator
from itertools import groupby

from termweave.loaders.readers import limits
from termweave.loaders.readers.decoding import decode
from termweave.loaders.readers.escaped import unescape
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, Record, UnreadableError


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield what is said, as running text, since a cue may end in the middle of a phrase."""
    written = decode(file.read(limits.SUBTITLES, "subtitles"), options.encoding)
    written = re.sub(r"\r\n?", "\n", written).lstrip()
    lines = [line for cue in _cues(written) for line in map(str.strip, cue.splitlines()) if line]
    if not lines:
        raise UnreadableError("No subtitles were found in it. Give it the suffix of its format.")
    # Captions that roll up the screen repeat each line in the next cue.
    yield Record(file.place, None, " ".join(line for line, _ in groupby(lines)))


def _cues(written: str) -> list[str]:
    # pysubs2 takes WebVTT's notes and the names of its cues for speech, and does not read SubViewer.
    if written.startswith("WEBVTT") or re.match(r"[\d:.]+,[\d:.]+\n", written):
        import webvtt

        kind = "vtt" if written.startswith("WEBVTT") else "sbv"
        return [caption.text for caption in webvtt.from_buffer(io.StringIO(written), format=kind).captions]
    from pysubs2 import SSAFile

    events = SSAFile.from_string(written, format_=None if "[Script Info]" in written[:1000] else "srt")
    return [unescape(event.plaintext) for event in events if not event.is_comment and not event.is_drawing]
