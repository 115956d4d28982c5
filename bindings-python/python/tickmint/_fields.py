"""What the integrations with frameworks share."""

from collections.abc import Sequence

from ._errors import TickmintValueError
from ._native import OrderFormat, OrderParser, signed_id

#: One format or several. An empty list stands for the default format.
Formats = OrderFormat | str | Sequence[OrderFormat | str]


def parser_of(formats: Formats) -> OrderParser:
    if isinstance(formats, OrderFormat | str):
        return OrderParser(formats)
    return OrderParser(*formats or [OrderFormat()])


def id_from_json(value: object) -> int:
    """Takes decimal text, or a number that the sender cannot have rounded."""
    if isinstance(value, int) and value >= 2**53:
        message = "send the ID as a string: JavaScript rounds a number above 2^53"
        raise TickmintValueError(message, "invalid_argument")
    return signed_id(value)
