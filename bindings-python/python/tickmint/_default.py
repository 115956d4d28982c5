"""One default generator, since an ORM's field default has to be an importable function."""

from ._native import Snowflake

_default: dict[str, Snowflake] = {}
#: The options that `configure` was last given, once it has been called.
configured: list[dict[str, object]] = []

# `typing` alone would take longer to import than the whole package.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._generated.configure import configure as configure
else:

    def configure(**options):
        """Sets up the generator behind `next_id`, and returns it.

        It takes the options of `Snowflake`, whose docstring describes each.
        """
        ids = _default["ids"] = Snowflake(**options)
        configured[:] = [options]
        return ids

    # `inspect.signature` and `help` follow this to the keywords.
    configure.__wrapped__ = Snowflake


def generator() -> Snowflake:
    # If threads race to set it up, `setdefault` gives them all the same one.
    return _default.get("ids") or _default.setdefault("ids", Snowflake())


def next_id() -> int:
    """The next ID of the default generator.

    Without `configure`, it is set up from TICKMINT_STORE or TICKMINT_WORKER.
    """
    return generator().next_id()
