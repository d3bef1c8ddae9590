"""Reads the value of `after:` and `before:`."""

import re
from datetime import date

from crawler.base.errors import InlinkError

_DATE = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")


def first_day(text: str) -> int:
    """The day on which a year, a month or a day starts, as `crawler.base.days` holds it."""
    try:
        if match := _DATE.fullmatch(text):
            day = date(int(match[1]), int(match[2] or 1), int(match[3] or 1))
            return day.year * 10000 + day.month * 100 + day.day
    except ValueError:
        pass
    raise InlinkError(f"{text} is not a date; write it as 2020, 2020-06 or 2020-06-01")
