"""Datetimes in and out, imported on first use."""

from datetime import UTC, datetime, timedelta

from ._errors import TickmintError, TickmintValueError

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MS = timedelta(milliseconds=1)


def from_unix_ms(unix_ms: int) -> datetime:
    try:
        return _EPOCH + unix_ms * _MS
    except OverflowError:
        message = f"{unix_ms} ms is past the last year of a datetime; use unix_ms"
        raise TickmintError(message, "time_out_of_range") from None


def to_unix_ms(time: object) -> object:
    """Rounds a datetime up to Unix ms, as a bound of a half-open range. Passes on anything else."""
    if not isinstance(time, datetime):
        return time
    if time.utcoffset() is None:
        raise TickmintValueError(f"{time} has no time zone; give it a tzinfo", "invalid_argument")
    return -((_EPOCH - time) // _MS)
