"""IDs as they arrive in JSON."""

from ._errors import TickmintValueError
from ._native import signed_id


def id_from_json(value: object) -> int:
    """Takes decimal text, or a number that the sender cannot have rounded."""
    if isinstance(value, int) and value >= 2**53:
        message = "send the ID as a string: JavaScript rounds a number above 2^53"
        raise TickmintValueError(message, "invalid_argument")
    return signed_id(value)
