"""WhatsApp's "Export chat" text, from Android and iOS."""

import re
from collections.abc import Iterator

from termweave.loaders.readers import limits
from termweave.loaders.readers.chats import NOTICE
from termweave.loaders.readers.dates import Dates
from termweave.loaders.readers.decoding import encoding_of, lines
from termweave.loaders.readers.files import File, too_large
from termweave.loaders.readers.formats import WHATSAPP
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import Item, Record, Skip

_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_SPEAKER = re.compile(r'([^:"“\n]{1,100}):(?:\s|$)', re.MULTILINE)
# iOS starts what the app itself wrote with a direction mark, in every language. Android's wording is translated, but
# its stand-in for media is always a whole line in angle brackets or a file name with a note.
_NOT_WRITTEN = re.compile(
    r"\u200e.*|\A<[^<>/=\s]+\s[^<>/=\n]+>$|\A[\w-]+-WA\d+\.\w+ \(.*\)$|\A.+\.\w+ \(file attached\)$|"
    r"<This message was edited>|\A(?:This message was deleted|You deleted this message|null)\.?$",
    re.MULTILINE,
)


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield each message, with the line on which it starts as its row."""
    encoding = encoding_of(file, options.encoding)
    dates = Dates(options.date_order, lambda: (stamp for _, stamp, _ in _messages(file, encoding)))
    # iOS calls every export _chat.txt, and puts the chat's name on the zip file or folder around it.
    source = file.place.file.split("/")[-2] if file.name == "_chat.txt" else None
    for row, stamp, message in _messages(file, encoding):
        speaker = _SPEAKER.match(message)
        text = _NOT_WRITTEN.sub("", message[speaker.end() :].strip()).strip() if speaker else ""
        if not speaker or not text:
            yield Skip(file.place.file, row, NOTICE, broken=False)
            continue
        try:
            date = dates.read(stamp)
        except ValueError:
            yield Skip(file.place.file, row, f"{stamp!r} is not a date. Check --date-order.")
        else:
            author = _MARKS.sub("", speaker[1]).lstrip("~\u202f ")
            yield Record(file.place, row, _MARKS.sub("", text), source=source, author=author, date=date)


def _messages(file: File, encoding: str) -> Iterator[tuple[int, str, str]]:
    start, stamp, size = 0, "", 0
    message: list[str] = []
    for number, line in enumerate(lines(file, encoding), 1):
        if match := WHATSAPP.match(line):
            if start:
                yield start, stamp, "".join(message)
            time = " ".join(re.sub(r"(?<=\d)\.(?=\d)", ":", match["time"]).split())
            start, stamp, message, size = number, f"{match['date']} {time}", [line[match.end() :]], 0
        else:
            message.append(line)
            if (size := size + len(line)) > limits.DOCUMENT:
                raise too_large(limits.DOCUMENT, "a message")
    if start:
        yield start, stamp, "".join(message)
