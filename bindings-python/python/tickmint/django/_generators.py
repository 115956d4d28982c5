"""The project's generators, and the choice of their store."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.signals import setting_changed
from django.db import DEFAULT_DB_ALIAS, connections
from django.dispatch import receiver

from .. import _default, testing
from .._databases import store_of
from .._errors import TickmintError, TickmintValueError
from .._native import MemoryStore, OrderFormat, OrderNumbers, Snowflake
from ._testing import test_run

#: The keys of `TICKMINT` that are not options of `Snowflake`, apart from "database".
_SECTIONS = ("order_numbers", "test")
#: The options that order numbers take over from IDs.
_SHARED = ("store", "database", "one_machine", "timeout_ms", "clock")

# If threads race to fill an entry, `setdefault` gives them all the same one.
_made: dict[object, Any] = {}
# The run of tests and the store of `follow_time` for which those were made.
_made_for: list[object] = [None, None]


def _current_run() -> int | None:
    """`test_run()`, having forgotten what was made in other circumstances."""
    run = test_run()
    if run and run != _made_for[0] and testing._store is not None:
        # A worker of a parallel run may be a fork, and cannot use its parent's store in memory.
        testing.follow_time()
    if [run, testing._store] != _made_for:
        _made_for[:] = run, testing._store
        _made.clear()
    return run


def generator() -> Snowflake:
    """The generator of every `SnowflakeField`."""
    run = _current_run()
    if run is None and _default.configured and not _has_own_options():
        return _default.generator()
    ids: Snowflake = _made.get(Snowflake) or _made.setdefault(Snowflake, _snowflake(run))
    return ids


def next_id() -> int:
    """The next ID of `generator()`. Migrations name this function."""
    return generator().next_id()


def order_numbers(format: OrderFormat | str | None = None, series: str = "default") -> OrderNumbers:
    """The generator of an `OrderNumberField` that has this format first, and this series."""
    run, template = _current_run(), str(format or OrderFormat())
    key = template, series
    if key not in _made:
        shared = {name: value for name, value in _options().items() if name in _SHARED}
        own = _section("order_numbers").get(series, {})
        if "store" in own or "database" in own:
            shared |= {"store": None, "database": None}
        options = _with_store({**shared, **own}, run, "TICKMINT_STORE")
        if run is not None:
            options |= {name: value for name, value in _section("test").items() if name in _SHARED}
        _made.setdefault(key, OrderNumbers(**{"format": template, "name": series, **options}))
    numbers: OrderNumbers = _made[key]
    return numbers


def _snowflake(run: int | None) -> Snowflake:
    options = _options()
    if run is not None:
        # These stand in for a store, and a test's own store has no need of them.
        options.pop("exclusive", None)
        if callable(options.get("worker")):
            del options["worker"]
        # After override_settings, the next generator may need this one's worker number at once.
        options["reserve_ahead_ms"] = 0
        return Snowflake(**_with_store(options, run) | dict(_section("test")))
    if options.get("worker") is not None and options.get("database") is None:
        return Snowflake(**{name: options[name] for name in options.keys() - {"database"}})
    options = _with_store(options, run, "TICKMINT_STORE", "TICKMINT_WORKER")
    # A second generator from the same variables would compete with the default one for its worker.
    return Snowflake(**options) if options or _default.configured else _default.generator()


def _section(name: str) -> Mapping[str, Any]:
    section: Mapping[str, Any] = getattr(settings, "TICKMINT", {}).get(name, {})
    return section


def _has_own_options() -> bool:
    """Whether `TICKMINT` describes the generator of IDs, which an empty one does too."""
    setting = getattr(settings, "TICKMINT", _SECTIONS)
    return not setting or any(name not in _SECTIONS for name in setting)


def _options() -> dict[str, Any]:
    """The project's options for `Snowflake`, with "database" if that is its store."""
    setting = getattr(settings, "TICKMINT", None)
    if not isinstance(setting, Mapping) and hasattr(settings, "TICKMINT"):
        raise _refuse('it must be a dict, such as {"database": "default"}')
    options = {name: value for name, value in (setting or {}).items() if name not in _SECTIONS}
    if _has_own_options():
        return options
    if _default.configured:
        return dict(_default.configured[0])
    # Even an empty variable shows that some process of the project has another store.
    is_elsewhere = "TICKMINT_STORE" in os.environ or "TICKMINT_WORKER" in os.environ
    return {} if is_elsewhere else {"database": DEFAULT_DB_ALIAS}


def _with_store(options: dict[str, Any], run: int | None, *variables: str) -> dict[str, Any]:
    """Puts a store in the place of "database", unless one of `variables` is to give it."""
    alias, store = options.pop("database", None), options.get("store")
    if alias is not None and store is not None:
        raise _refuse('it has both "database" and "store"; keep one')
    if alias is not None and alias not in connections:
        raise _refuse(f"DATABASES has no alias {alias!r}")
    if run is not None:
        if not isinstance(store, MemoryStore):
            options["store"] = _made.setdefault(MemoryStore, MemoryStore())
        return options
    if alias is not None:
        return {**options, "store": _store_of(alias)}
    if store is None and not any(os.environ.get(name, "").strip() for name in variables):
        raise _refuse(
            "it names no store, and TICKMINT_STORE is not set. Give the store that the project's "
            'other processes use. If there is none yet, add "database": "default" to TICKMINT'
        )
    return options


def _store_of(alias: str) -> str:
    connection: Any = connections[alias]
    if connection.vendor not in ("postgresql", "mysql", "sqlite"):
        raise _refuse(f'the database {alias!r} cannot be a store; give a "store" in TICKMINT')
    keywords = connection.get_connection_params()
    if role := connection.settings_dict["OPTIONS"].get("assume_role"):
        keywords["server_settings"] = {"role": role}
    return store_of(connection.vendor, connection.Database.__name__, keywords)


def _refuse(cause: str) -> TickmintValueError:
    return TickmintValueError(f"the setting TICKMINT: {cause}", "invalid_config", field="store")


@receiver(setting_changed)
def _forget(setting: str, **_: object) -> None:
    if setting == "TICKMINT":
        # A test's store stays, so that the next generator does not repeat this one's values.
        for key in _made.keys() - {MemoryStore}:
            del _made[key]


@checks.register()
def _check_setting(**_: object) -> list[checks.CheckMessage]:
    try:
        if hasattr(settings, "TICKMINT"):
            generator()
    except (TickmintError, TypeError) as error:
        message = str(error).removeprefix("the setting TICKMINT: ")
        return [checks.Error(f"TICKMINT: {message}", id="tickmint.E001")]
    return []
