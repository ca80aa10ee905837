"""IRC logs, as irssi, WeeChat, ZNC, HexChat, mIRC and the logging bots write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time

from termweave.loaders.readers.dates import Dates, date_if_clear
from termweave.loaders.readers.decoding import encoding_of, lines
from termweave.loaders.readers.files import File
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import NOTICE, Item, Record, Skip

_NICK = r"[\w\[\]\\`^{|}][\w\[\]\\`^{|}./-]{0,39}"
_STAMP = (
    r"[\[(]?(?:(?P<day>\d{1,4}[./-]\d\d?[./-]\d{1,4}|[^\W\d]{3,4}\.? [ \d]\d)[T ])?"
    r"(?P<clock>\d\d?:\d\d(?::\d\d)?)(?:\.\d+)?(?P<zone>Z|[+-]\d\d:?\d\d)?[\])]?"
)
_STAMPED = re.compile(rf"{_STAMP}\s")
_SPOKEN = re.compile(
    rf"(?:{_STAMP}\s+)?(?:<[ ~&@%+]?(?P<nick>{_NICK})>(?:\s|$)|\*\s+(?=(?P<actor>{_NICK}) )|"
    rf"-(?P<announcer>{_NICK})(?:[:(]\S+)?-\s|(?<=\d\t)[~&@%+]?(?P<column>{_NICK})\t)(?P<text>.*)"
)
# Clients mark what the server says as they do an action.
_OF_THE_SERVER = re.compile(
    r"(?:Joins|Parts|Quits|Topic|Now talking|Disconnected)\b|\S+ (?:\(\S+\) )?"
    r"(?:has (?:joined|left|quit|kicked|changed the topic)|is now known as|sets (?:mode|ban)|was kicked|"
    r"(?:gives|removes) (?:voice|channel)|changes topic)"
)
_NEW_DAY = re.compile(
    r"(?:--- (?:Log opened|Day changed)|\*{4} BEGIN LOGGING AT|Session (?:Start|Time):) (?:\w+ )?(?P<day>.*\d{4})\s*$"
)
_DAY_IN_NAME = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_./]?(\d\d)[-_./]?(\d\d)(?!\d)")
_COLOURS = re.compile(r"\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x11\x16\x1d\x1e\x1f]")
_LOG_LEVELS = ("TRACE", "DEBUG", "INFO", "NOTICE", "WARN", "WARNING", "ERROR", "CRITICAL", "FATAL")


def is_log(start: str) -> bool:
    """Say whether nearly every line has a time, and some have a speaker."""
    rows = [row for row in _COLOURS.sub("", start).splitlines() if row.strip() and not _NEW_DAY.match(row)]
    stamped = [row for row in rows if _STAMPED.match(row) or row.startswith(("===", "---", "Session ", "****"))]
    speakers = [said["nick"] or said["column"] for row in stamped if (said := _SPOKEN.match(row))]
    has_speaker = any(nick and nick.upper() not in _LOG_LEVELS and not nick.isdigit() for nick in speakers)
    has_joins = any(re.search(r"\(?\S+@\S+[)\]] has joined|\*\*\* Joins: ", row) for row in stamped)
    return (has_speaker or has_joins) and len(stamped) >= 0.8 * len(rows)


def read(file: File, options: ReadOptions) -> Iterator[Item]:
    """Yield each message, with its line as its row. Times have no zone unless the log gives one."""
    encoding = encoding_of(file, options.encoding)
    stamps = (_STAMPED.match(line) for line in lines(file, encoding))
    dates = Dates(options.date_order, lambda: (stamp["day"] for stamp in stamps if stamp))
    named = _DAY_IN_NAME.findall(file.place.file[-len(file.place.base) - len("2024/03/14/") :])
    day = date_if_clear("-".join(named[-1])) if named else None
    channel = re.search(r"#[^\s./]+?(?=[._-]?\d{4}-?\d\d|[\s./]|$)", f"{file.place.base}/{file.place.folder}")
    for row, line in enumerate(lines(file, encoding), 1):
        line = _COLOURS.sub("", line).rstrip()
        if opened := _NEW_DAY.match(line):
            day = date_if_clear(opened["day"]) or day
        elif (said := _SPOKEN.match(line)) and not (said["actor"] and _OF_THE_SERVER.match(said["text"])):
            author = said["nick"] or said["actor"] or said["announcer"] or said["column"]
            source = channel[0] if channel else None
            yield Record(file.place, row, said["text"], source=source, author=author, date=_date(said, day, dates))
        elif line:
            yield Skip(file.place.file, row, NOTICE, broken=False)


def _date(said: re.Match[str], day: datetime | None, dates: Dates) -> datetime | None:
    """Join a line's time to its own day, or else to the day that the log last named."""
    with suppress(ValueError):
        if said["day"] and said["day"][0].isdigit():
            return dates.read(f"{said['day']} {said['clock']}{said['zone'] or ''}")
        if said["day"] and day:
            moment = dates.read(f"{said['day']} {day.year} {said['clock']}")
            return moment.replace(year=day.year + 1) if moment and moment.date() < day.date() else moment
        if said["clock"] and day:
            return datetime.combine(day, time(*map(int, said["clock"].split(":"))))  # type: ignore[arg-type]
    return None
