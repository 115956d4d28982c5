"""One default generator, since an ORM's field default has to be an importable function."""

from __future__ import annotations

from ._native import Snowflake

# `typing` alone would take longer to import than the whole package.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Unpack

    from ._native import _SnowflakeOptions

_default: dict[str, Snowflake] = {}


def configure(**options: Unpack[_SnowflakeOptions]) -> Snowflake:
    """Sets up the generator behind `next_id`, with the options of `Snowflake`, and returns it."""
    ids = _default["ids"] = Snowflake(**options)
    return ids


def generator() -> Snowflake:
    # If threads race to set it up, `setdefault` gives them all the same one.
    return _default.get("ids") or _default.setdefault("ids", Snowflake())


def next_id() -> int:
    """The next ID of the default generator.

    Without `configure`, it is set up from TICKMINT_STORE or TICKMINT_WORKER.
    """
    return generator().next_id()
