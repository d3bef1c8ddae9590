"""A date is one number, as in 20200601. The day is 0 if only the month is known, and 0 is no date."""


def iso_date(date: int) -> str | None:
    if not date:
        return None
    month = f"{date // 10000:04}-{date // 100 % 100:02}"
    return f"{month}-{date % 100:02}" if date % 100 else month


def month_number(date: int) -> int:
    """Months since the start of the calendar."""
    return date // 10000 * 12 + date // 100 % 100
