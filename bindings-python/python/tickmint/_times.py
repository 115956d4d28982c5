"""Datetimes in and out.

Each function imports `datetime` itself. That keeps the package quick to import, and it keeps no
class that a test has put in place of the real one, as freezegun does.
"""

from ._errors import TickmintError, TickmintValueError


def from_unix_ms(unix_ms: int) -> object:
    import datetime

    epoch = datetime.datetime(1970, 1, 1, 0, 0, 0, 0, datetime.UTC)
    try:
        return epoch + datetime.timedelta(milliseconds=unix_ms)
    except OverflowError:
        message = f"{unix_ms} ms is past the last year of a datetime; use unix_ms"
        raise TickmintError(message, "time_out_of_range") from None


def from_civil(year: int, month: int, day: int, hour: int, minute: int) -> object:
    import datetime

    return datetime.datetime(year, month, day, hour, minute)


def _microseconds(time: object, field: str) -> int | None:
    """The Unix time of a datetime, or nothing for any other object."""
    import datetime

    # pandas's missing time is a datetime that differs from itself.
    if not isinstance(time, datetime.datetime) or time != time:
        return None
    if time.utcoffset() is None:
        message = f"{time} has no time zone; give it a tzinfo"
        raise TickmintValueError(message, "invalid_argument", field=field)
    since = time - datetime.datetime(1970, 1, 1, 0, 0, 0, 0, datetime.UTC)
    return (since.days * 86_400 + since.seconds) * 1_000_000 + since.microseconds


def floor_ms(time: object, field: str) -> object:
    """Rounds a datetime down to Unix ms. Passes on anything else."""
    microseconds = _microseconds(time, field)
    return time if microseconds is None else microseconds // 1000


def ceiling_ms(time: object, field: str) -> object:
    """Rounds a datetime up to Unix ms, as a bound of a half-open range. Passes on anything else."""
    microseconds = _microseconds(time, field)
    return time if microseconds is None else -(-microseconds // 1000)


def local_ms(when: object) -> object:
    """The Unix ms at which a clock in UTC would read as `when` does. Passes on anything else."""
    import datetime

    if not isinstance(when, datetime.date):
        return when
    return floor_ms(datetime.datetime(*when.timetuple()[:6], tzinfo=datetime.UTC), "when")
