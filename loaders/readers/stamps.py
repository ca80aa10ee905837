"""The date and time that start each line of a WhatsApp export, as a phone of any language writes them."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import cache

MARKS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
"""The characters that only steer the direction of writing, for use in a character class."""

_GAP = rf"[{MARKS}\s]*"
# A few short words: "à", "klo", "г., в", "PM", "p. m.", "下午", "de la tarde".
_WORDS = r"[^\d\n\[\]:–-]{0,22}?"
STAMP = re.compile(
    rf"(?P<marked>[{MARKS}]*)(?P<bracket>\[)?[{MARKS}]*"
    rf"(?P<first>\d{{1,4}}){_GAP}[./-]{_GAP}(?P<second>\d\d?){_GAP}[./-]{_GAP}(?P<third>\d{{1,4}})(?!\d)"
    rf"(?P<before>{_WORDS})(?P<hour>\d\d?)(?:[:.]|\s?h\s?)(?P<minute>\d\d)(?:(?:[:.]|\smin\s)(?P<seconds>\d\d))?"
    rf"(?P<after>{_WORDS})(?(bracket)\][{MARKS}]*\s|\s[{MARKS}]*[-–]\s)"
)
# The languages whose names for the parts of the day are known.
_LOCALES = (
    "en af am ar az bn ca cs de el es fa fi fil fr fr_CA ga gu ha he hi hu id it ja kk kn ko lo mk ml mr ms my nb ne "
    "nl pa pl pt pt_PT ro ru sq sv sw ta te th tr uk ur uz vi zh zh_TW zh_HK"
)
_BUDDHIST_ERA = 543


def spell(stamp: re.Match[str]) -> str:
    """Spell a stamp as `Dates` reads it: Western digits, a 24-hour clock and the Gregorian calendar."""
    numbers = [int(stamp[part]) for part in ("first", "second", "third")]
    hour = _hour(int(stamp["hour"]), f"{stamp['before']} {stamp['after']}")
    time = f"{hour:02}:{int(stamp['minute']):02}:{int(stamp['seconds'] or 0):02}"
    if len(stamp["first"]) < 4 and not 1300 < numbers[2] < 1500:
        year = numbers[2] - _BUDDHIST_ERA if numbers[2] > 2400 else numbers[2]
        return f"{numbers[0]}/{numbers[1]}/{year:02} {time}"
    year, month, day = numbers if len(stamp["first"]) == 4 else numbers[::-1]
    if 1300 < year < 1425 and 1 <= month <= 12:
        return f"{_from_persian(year, month, day)} {time}"
    return f"{year - _BUDDHIST_ERA if year > 2400 else year}-{month:02}-{day:02} {time}"


def _hour(hour: int, words: str) -> int:
    if hour > 12 or not (letters := _letters(words)):
        return hour
    if letters in ("am", "pm"):
        return hour % 12 + 12 * (letters == "pm")
    fitting = [other for other in (hour % 12, hour % 12 + 12) if other in _hours_of(words)]
    return fitting[0] if len(fitting) == 1 else hour


@cache
def _hours_of(words: str) -> frozenset[int]:
    """Give the hours that the name of a part of the day allows, if the words hold one."""
    pieces = [_letters(piece) for piece in words.split()]
    runs = ("".join(pieces[start:end]) for start in range(len(pieces)) for end in range(start + 1, len(pieces) + 1))
    return frozenset(_day_periods().get(max((run for run in runs if run in _day_periods()), key=len, default=""), ()))


@cache
def _day_periods() -> dict[str, set[int]]:
    """Ask ICU what each language calls each hour: "pm", or a finer name such as "in the evening"."""
    from icu4py.messageformat import MessageFormat

    periods: dict[str, set[int]] = {}
    for locale in _LOCALES.split():
        names = MessageFormat("{t,time,H}|{t,time,a}|{t,time,B}", locale)
        for hour in range(24):
            shown, *words = names.format({"t": datetime(2024, 1, 15, hour, 30, tzinfo=UTC)}).split("|")
            for word in filter(None, map(_letters, words)):
                periods.setdefault(word, set()).add(int(shown))
    return periods


def _letters(words: str) -> str:
    return re.sub(rf"[{MARKS}\s.,،]", "", words).casefold()


def _from_persian(year: int, month: int, day: int) -> date:
    """Convert from the Solar Hijri calendar by its cycle of 8 leap years in 33.

    >>> _from_persian(1403, 1, 1), _from_persian(1403, 12, 30)
    (datetime.date(2024, 3, 20), datetime.date(2025, 3, 20))
    """

    def days_before(year: int) -> int:
        return 365 * (year - 1) + (8 * year + 21) // 33

    days_into_year = 30 * (month - 1) + min(month - 1, 6) + day - 1
    return date(2024, 3, 20) + timedelta(days_before(year) - days_before(1403) + days_into_year)
