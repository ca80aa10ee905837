from datetime import datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termweave.loaders.readers.dates import Dates, parse_date
from termweave.loaders.readers.records import AmbiguousError

MOMENTS = st.datetimes(datetime(1975, 1, 1), datetime(2060, 1, 1)).map(lambda moment: moment.replace(microsecond=0))


@pytest.mark.parametrize(
    "value",
    [
        "2024-03-15T10:30:00Z",
        "2024-03-15 16:00+05:30",
        "2024/03/15 10:30",
        "15 March 2024, 10:30",
        "Mar 15, 2024 6:30 a.m. EDT",
        "Fri Mar 15 10:30:00 +0000 2024",
        "Fri Mar 15 2024 12:30:00 GMT+0200 (Eastern European Time)",
        "2024-03-15 10:30:00 UTC",
        "20240315103000",
        1710498600,
        "1710498600000",
        45366.4375,
    ],
)
def test_spellings_of_one_moment(value):
    assert parse_date(value) == datetime(2024, 3, 15, 10, 30)


@pytest.mark.parametrize("value", ["soon", "10:30", "March 15", 7, "2024-13-45", "1 Jan 2024 10:00 XYZ", "9" * 400])
def test_what_is_no_date_is_not_made_into_one(value):
    with pytest.raises(ValueError):  # noqa: PT011
        parse_date(value)


@given(MOMENTS, st.integers(-48, 56))
def test_offsets_become_utc(moment, quarters):
    offset = timedelta(minutes=15 * quarters)
    assert parse_date((moment + offset).replace(tzinfo=timezone(offset)).isoformat()) == moment


@given(st.lists(MOMENTS, min_size=1), st.sampled_from(["%d/%m/%Y %H:%M:%S", "%m/%d/%y %I:%M:%S %p", "%d.%m.%Y, %X"]))
def test_numeric_dates_are_read_rightly_or_refused(moments, pattern):
    values = [moment.strftime(pattern) for moment in moments]
    dates = Dates(None, lambda: values)
    if any(moment.day > 12 for moment in moments) or all(moment.day == moment.month for moment in moments):
        assert list(map(dates.read, values)) == moments
    else:
        with pytest.raises(AmbiguousError, match="--date-order"):
            list(map(dates.read, values))


def test_dates_in_both_orders_are_refused():
    with pytest.raises(AmbiguousError, match=r"'13/01/2024'.*'01/13/2024'"):
        Dates(None, lambda: ["13/01/2024", "01/13/2024"]).read("13/01/2024")


def test_the_option_settles_the_order():
    assert Dates("mdy", list).read("01/02/2024") == datetime(2024, 1, 2)
    assert Dates("dmy", list).read("01/02/2024") == datetime(2024, 2, 1)
