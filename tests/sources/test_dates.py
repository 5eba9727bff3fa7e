import pytest

from catalog.model.errors import InvalidRecord
from catalog.sources.dates import read_time


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-23T13:05:00Z",
        "2024-01-23 13:05",
        "2024-01-23 14:05:00+01",
        "2024-01-23 13:05:00 UTC",
        "2024-01-23 08:05:00 -0500",
        "20240123T130500Z",
        "2024/1/23 13:05:00",
        "1/23/2024 1:05:00 PM",
        "1/23/24 13:05",
        "23/01/2024 13:05",
        "23.01.2024 13:05",
        "23-Jan-24 13:05",
        "January 23rd, 2024 at 1:05\u202fpm",
        "Tue, 23 Jan 2024 13:05:00 GMT",
        "Tue Jan 23 13:05:00 UTC 2024",
        "1706015100",
        1706015100000,
    ],
)
def test_spellings_of_one_time(text):
    assert read_time(text, "at").isoformat() == "2024-01-23T13:05:00+00:00"


def test_twelve_in_the_morning_is_midnight():
    assert read_time("1/23/2024 12:30 AM", "at").hour == 0


@pytest.mark.parametrize("text", ["01/02/2024", "1-2-2024 10:00", "24/01/02"])
def test_an_ambiguous_date_is_refused_with_the_fix(text):
    with pytest.raises(InvalidRecord, match=r"started: .* is ambiguous.*YYYY-MM-DD"):
        read_time(text, "started")


@pytest.mark.parametrize("text", ["soon", "2024-02-30", "45314", "2024-01-23 13:05 CST", "Ja 23 2024"])
def test_what_is_not_a_date_is_refused(text):
    with pytest.raises(InvalidRecord, match="is not a date"):
        read_time(text, "at")


def test_the_future_is_refused():
    with pytest.raises(InvalidRecord, match="future"):
        read_time("2999-01-01", "at")
