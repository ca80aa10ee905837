"""Dates as people write them, to naive UTC."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Any

from termweave.loaders.readers.options import DateOrder
from termweave.loaders.readers.records import AmbiguousError

_NUMERIC = re.compile(r"(\d{1,2})[./-] ?(\d{1,2})[./-] ?(\d{4}|\d{2})(?!\d)[,T ]*(.*)", re.DOTALL)
_CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d))?(?:\s?([APap])[Mm])?")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_BLANKS = {"", "-", "n/a", "na", "nan", "nat", "none", "null"}
_LONGEST = 100
_UNIX = datetime(1970, 1, 1)
_EXCEL = datetime(1899, 12, 30)
# The zone names of RFC 5322, and the unambiguous European ones.
_ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"UT": 0, "UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3}


class Dates:
    """Reads the dates of one file, which all put day and month in the same order.

    `everything` gives all the file's date values. It is called once, and only if some date is like 01/02/2024.
    """

    def __init__(self, order: DateOrder | None, everything: Callable[[], Iterable[Any]]) -> None:
        self._order = order
        self._everything = everything

    def read(self, value: Any) -> datetime | None:
        """Read one value. Raises ValueError if it is no date, and AmbiguousError if it could be two."""
        if isinstance(value, str) and value[4:5] == "-":
            try:  # Most dates are ISO 8601, and need none of the tests below.
                return _utc(datetime.fromisoformat(value))
            except (ValueError, OverflowError):
                pass
        if isinstance(value, str) and (match := _NUMERIC.fullmatch(value.strip())):
            first, second, year = (int(part) for part in match.groups()[:3])
            if len(match[3]) == 2:
                year += 1900 if year >= 69 else 2000
            day, month = (first, second) if first == second or self._settle(value) == "dmy" else (second, first)
            if clock := _CLOCK.fullmatch(match[4]):
                hour = int(clock[1])
                if clock[4] and hour <= 12:
                    hour = hour % 12 + 12 * (clock[4] in "Pp")
                return datetime(year, month, day, hour, int(clock[2]), int(clock[3] or 0))
            value = f"{date(year, month, day).isoformat()} {match[4]}"
        return parse_date(value)

    def _settle(self, value: str) -> DateOrder:
        if self._order is None:
            proofs: dict[DateOrder, str] = {}
            for other in self._everything():
                if isinstance(other, str) and (match := _NUMERIC.fullmatch(other.strip())):
                    first, second = int(match[1]), int(match[2])
                    if min(first, second) <= 12 < max(first, second) <= 31:
                        proofs.setdefault("dmy" if first > 12 else "mdy", other.strip()[:_LONGEST])
            if len(proofs) != 1:
                doubt = (
                    f"The date {proofs['dmy']!r} puts the day first and {proofs['mdy']!r} the month."
                    if proofs
                    else f"The date {value.strip()[:_LONGEST]!r} could put the day or the month first."
                )
                raise AmbiguousError(f"{doubt} Give --date-order dmy or --date-order mdy.")
            (self._order,) = proofs
        return self._order


def parse_date(value: Any) -> datetime | None:
    """Read a date whose spelling is unambiguous, or None for a blank. Raises ValueError for anything else.

    >>> parse_date("31 Jan 2024 10:00 +0100")
    datetime.datetime(2024, 1, 31, 9, 0)
    """
    try:
        if isinstance(value, datetime):
            return _utc(value)
        if isinstance(value, date):
            return datetime(value.year, value.month, value.day)
        text = "" if value is None else str(value).strip()
        if _NUMBER.fullmatch(text):
            return _from_number(float(text))
        try:
            return _utc(datetime.fromisoformat(text))
        except ValueError:
            return None if text.lower() in _BLANKS else _utc(_from_words(text))
    except OverflowError as error:
        raise ValueError(f"{value!r} is out of range") from error


def date_if_clear(value: Any) -> datetime | None:
    """Read the date in a document's own metadata, where one that is malformed or ambiguous just counts as missing."""
    try:
        return None if _NUMERIC.match(str(value).strip()) else parse_date(value)
    except ValueError:
        return None


def _utc(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment


def _from_number(number: float) -> datetime:
    """Tell a year, a spreadsheet's serial day, 20240131 and Unix time apart by their size."""
    if 1000 <= number < 3000 and number.is_integer():
        return datetime(int(number), 1, 1)
    if 10_000 <= number < 100_000:
        return _EXCEL + timedelta(seconds=round(number * 86_400))
    for digits, pattern in ((8, "%Y%m%d"), (14, "%Y%m%d%H%M%S")):
        if len(text := f"{number:.0f}") == digits:
            return datetime.strptime(text, pattern)
    for per_second in (1, 1e3, 1e6, 1e9):
        if 1e8 <= number / per_second < 1e10:
            return _UNIX + timedelta(seconds=number / per_second)
    raise ValueError(f"{number} is not a date")


def _from_words(text: str) -> datetime:
    from dateutil import parser

    if len(text) > _LONGEST:
        raise ValueError("too long for a date")
    # dateutil follows POSIX in reading GMT+2 as two hours behind, which no export means.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", " ", re.sub(r"\s*\([^)]*\)$", "", text))
    text = re.sub(r"(?i)\b([ap])\.\s?m\.", r"\1m", text)
    moment, other = (parser.parse(text, default=datetime(year, 1, 1), tzinfos=_zone) for year in (2000, 2004))
    if moment != other:
        raise ValueError("no year")
    return moment


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONES:
        raise ValueError(f"unknown time zone {name}")
    return _ZONES[name] * 3600
