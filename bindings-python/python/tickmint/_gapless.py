"""The counter behind gapless numbers, which is one row for each period in the application's table.

The row's key is the period's first number, so every language that is given the table counts alike.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import date

from ._errors import TickmintValueError
from ._native import OrderFormat

_INSERT = "INSERT INTO {table} (first_number, last_serial) VALUES (:key, 1) "
_ON_CONFLICT = "ON CONFLICT (first_number) DO UPDATE SET last_serial = {table}.last_serial + 1"
_ON_DUPLICATE = "ON DUPLICATE KEY UPDATE last_serial = last_serial + 1"
_LOCK = "CONCAT('tickmint ', CRC32(CONCAT_WS(' ', DATABASE(), :key)))"
_SELECT = "SELECT last_serial FROM {table} WHERE first_number = :key"


class Period:
    """The numbers of one format that print one date and one set of fields."""

    def __init__(self, format: OrderFormat | str, when: date, fields: Mapping[str, int]) -> None:
        self._format = format if isinstance(format, OrderFormat) else OrderFormat(format)
        self._when, self._fields = when, fields
        if self._format.skips_serials:
            message = (
                f"{self._format} prints 16 digits or more and nothing else, so it passes over the "
                "numbers that software would round; add a letter or a hyphen"
            )
            raise TickmintValueError(message, "invalid_config", field="format")
        self.key = self._format.compose(when, 1, **fields)

    def next_number(self, vendor: str, table: str, execute: Callable[[str], int | None]) -> str:
        """`execute` runs SQL with `:key` in the caller's transaction, and returns any value."""
        is_mysql, select = vendor in ("mysql", "mariadb"), _SELECT.format(table=table)
        upsert = (_INSERT + (_ON_DUPLICATE if is_mysql else _ON_CONFLICT)).format(table=table)
        if is_mysql and execute(select) is None:
            # If the insert of a row is rolled back while two others wait for it, InnoDB ends one of
            # them as a deadlock. So until the row is there, they wait for it one at a time.
            execute(f"SELECT GET_LOCK({_LOCK}, @@innodb_lock_wait_timeout)")
            try:
                execute(upsert)
            finally:
                execute(f"SELECT RELEASE_LOCK({_LOCK})")
        else:
            execute(upsert)
        serial = execute(select)
        assert serial is not None
        return self._format.compose(self._when, serial, **self._fields)
