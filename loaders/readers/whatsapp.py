"""WhatsApp's "Export chat" text, from Android and iOS."""

import re
from collections.abc import Iterator

from termweave.loaders.readers import limits
from termweave.loaders.readers.dates import Dates
from termweave.loaders.readers.decoding import encoding_of, lines
from termweave.loaders.readers.files import File, too_large
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import NOTICE, Item, Record, Skip
from termweave.loaders.readers.stamps import MARKS, STAMP, spell

_MARKS = re.compile(f"[{MARKS}]")
_SPEAKER = re.compile(r'([^:："“\n]{1,100}?)[\xa0\u202f]?(?::(?:\s|$)|：)', re.MULTILINE)
# iOS starts what the app itself wrote with a left-to-right mark, in every language. People type that mark too, so in
# the middle of a line it counts only before a note in angle brackets, or in a message that has an attachment.
_BY_IOS = re.compile(r"^\u200f?\u200e.*", re.MULTILINE)
_NOTE = re.compile(r"\u200e<[^<>\n]+>$", re.MULTILINE)
_AFTER_CAPTION = re.compile(r"\u200e.*")
# Android's wording is translated, but its stand-in for media is always a whole line in angle brackets or a file name
# with a note.
_BY_ANDROID = re.compile(
    r"\A<(?:[^<>/=\s]+\s[^<>/=\n]+|[^\0-\x7f]+)>$|\A[\w-]+-WA\d+\.\w+ \(.*\)$|\A.+\.\w+ \(file attached\)$|"
    r"<This message was edited>|\A(?:This message was deleted|You deleted this message|null)\.?$",
    re.MULTILINE,
)
# A line or two may stand above the first message, as when the chat was pasted into a file.
_PREAMBLE = 3


def is_chat(start: str, name: str) -> bool:
    """Tell a chat from notes that start with a time: most stamped lines name a speaker."""
    rows = [row for row in start.splitlines() if row.strip()]
    stamped = [row[stamp.end() :] for row in rows if (stamp := STAMP.match(row))]
    if not any(map(STAMP.match, rows[: _PREAMBLE if len(stamped) > _PREAMBLE else 1])):
        return False
    spoken = sum(re.match(r"[^:]{1,60}(?::\s|：)", row) is not None for row in stamped)
    return 2 * spoken >= len(stamped) or re.search(r"whatsapp|_chat\.txt", name) is not None


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield each message, with the line on which it starts as its row."""
    encoding = encoding_of(file, options.encoding)
    dates = Dates(options.date_order, lambda: (spell(stamp) for _, stamp, _ in _messages(file, encoding) if stamp))
    # iOS calls every export _chat.txt, and puts the chat's name on the zip file or folder around it.
    source = file.place.folder if file.name == "_chat.txt" else None
    for row, stamp, message in _messages(file, encoding):
        speaker = _SPEAKER.match(message)
        if not stamp or not speaker or not (text := _written(message[speaker.end() :].strip(), stamp)):
            yield Skip(file.place.file, row, NOTICE, broken=False)
            continue
        try:
            date = dates.read(spell(stamp))
        except ValueError:
            yield Skip(file.place.file, row, f"{spell(stamp)!r} is not a date. Check --date-order.")
        else:
            author = _MARKS.sub("", speaker[1]).lstrip("~\u202f\xa0 ")
            yield Record(file.place, row, text, source=source, author=author, date=date)


def _written(text: str, stamp: re.Match[str]) -> str:
    """Drop what the app put in, and the direction marks."""
    if stamp["bracket"]:
        text = (_AFTER_CAPTION if "\u200e" in stamp["marked"] else _BY_IOS).sub("", text)
    return _BY_ANDROID.sub("", _MARKS.sub("", _NOTE.sub("", text))).strip()


def _messages(file: File, encoding: str) -> Iterator[tuple[int, re.Match[str] | None, str]]:
    start, stamp, size = 1, None, 0
    message: list[str] = []
    for number, line in enumerate(lines(file, encoding), 1):
        if match := STAMP.match(line):
            if stamp or "".join(message).strip():
                yield start, stamp, "".join(message)
            start, stamp, message, size = number, match, [line[match.end() :]], 0
        else:
            message.append(line)
            if (size := size + len(line)) > limits.DOCUMENT:
                raise too_large(limits.DOCUMENT, "a message")
    yield start, stamp, "".join(message)
