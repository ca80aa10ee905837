"""Find the date and the author among columns that have none of the usual names."""

import logging
import re
from collections.abc import Mapping, Sequence
from typing import Any

from termweave.loaders.readers.dates import Dates
from termweave.loaders.readers.options import ReadOptions
from termweave.loaders.readers.records import AmbiguousError

_DATE = re.compile(r"\b(?:date|datetime|timestamp|time|created?|creation|posted|published|sent|epoch|ts|utc)\b")
_AUTHOR = re.compile(
    r"\b(?:authors?|handle|nick|nickname|username|screen name|sender|poster|speaker|writer|"
    r"(?:created|posted|written|sent) by|(?:user|author|sender|from|owner|account) (?:display )?(?:name|login))$"
)
# These words show a date or a person other than the record's own.
_ANOTHER = re.compile(
    r"\b(?:updated?|edit(?:ed)?|modified|last|due|end|expir\w+|birth|deleted|retrieved|scraped|crawled|fetched|"
    r"collected|joined|reply|replied|mention\w*|retweet\w*|quoted?|parent|to|recipient|receiver|is|has|zone|offset)\b"
)
_OF_A_PERSON = re.compile(r"\b(?:user|author|account|profile|owner)\b")
_TRIED = 100

logger = logging.getLogger("termweave")


def date_column(names: list[str], sample: Sequence[Mapping[str, Any]], options: ReadOptions) -> list[str]:
    """Give the first column that is named like a date and holds dates, if there is one."""
    for name in _named(names, _DATE):
        values = _values(name, sample)
        # A small number under such a name is more often a duration than a year or a spreadsheet's day.
        if not values or _OF_A_PERSON.search(_words(name)) or re.fullmatch(r"[\d.]{1,7}", str(values[0])):
            continue
        dates = Dates(options.date_order, values.copy)
        try:
            if any([dates.read(value) for value in values[:_TRIED]]):  # noqa: C419  Every one must parse.
                return [name]
        except ValueError:
            continue
        except AmbiguousError as error:
            logger.warning("Column %r is not read as the date. %s", name, error)
    return []


def author_column(names: list[str], sample: Sequence[Mapping[str, Any]], options: ReadOptions) -> list[str]:
    """Give the first column that is named like an author and holds text, if there is one."""
    return [name for name in _named(names, _AUTHOR) if any(isinstance(v, str | list) for v in _values(name, sample))][
        :1
    ]


def _named(names: list[str], pattern: re.Pattern[str]) -> list[str]:
    return [name for name in names if pattern.search(_words(name)) and not _ANOTHER.search(_words(name))]


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name[:200])).lower()


def _values(name: str, sample: Sequence[Mapping[str, Any]]) -> list[Any]:
    return [row[name] for row in sample if row.get(name) not in (None, "")]
