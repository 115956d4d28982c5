"""Snowflake IDs, segment IDs, order numbers and HLC stamps that fail rather than repeat."""

# The extension calls most of these. Tools such as PyInstaller see only what Python code imports.
from . import _columns, _databases, _log, _snapshots, _times, _waiting, testing  # noqa: F401
from ._default import configure, next_id
from ._errors import TickmintError, TickmintMemoryError, TickmintTypeError, TickmintValueError
from ._findings import Finding
from ._native import (
    CheckDigit,
    Generator,
    Health,
    Hlc,
    IdGenerator,
    Layout,
    OrderFormat,
    OrderNumber,
    OrderNumbers,
    OrderParser,
    Parts,
    Scrambler,
    Segments,
    Snowflake,
    Stamp,
    closest,
    damm,
    decode_id,
    encode_id,
    is_valid_order_number,
    luhn,
    luhn_shifted,
    metrics_text,
    parse_order_number,
)
from ._native import __version__ as __version__

__all__ = [
    "CheckDigit",
    "Finding",
    "Generator",
    "Health",
    "Hlc",
    "IdGenerator",
    "Layout",
    "OrderFormat",
    "OrderNumber",
    "OrderNumbers",
    "OrderParser",
    "Parts",
    "Scrambler",
    "Segments",
    "Snowflake",
    "Stamp",
    "TickmintError",
    "TickmintMemoryError",
    "TickmintTypeError",
    "TickmintValueError",
    "closest",
    "configure",
    "damm",
    "decode_id",
    "encode_id",
    "is_valid_order_number",
    "luhn",
    "luhn_shifted",
    "metrics_text",
    "next_id",
    "parse_order_number",
    "testing",
]
