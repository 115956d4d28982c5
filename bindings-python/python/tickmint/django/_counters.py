"""The database's own counter, while a table moves from it to IDs.

PostgreSQL's sequence takes no notice of the keys that are inserted, and goes on far below all IDs.
The counters of MySQL and SQLite jump to the highest key, and would then give an old process the
very ID that a new one is about to insert. So there the counter is put above all IDs, into the last
day of the layout. A key is taken to be the counter's if it lies in that day or in the first.
"""

from __future__ import annotations

import re
from typing import Any

from ._generators import generator

_DAY_MS = 86_400_000


def id_bounds() -> range:
    """The keys that are IDs, and not the counter's."""
    layout = generator().layout
    return range(*layout.id_range(layout.epoch_ms + _DAY_MS, layout.end_ms - _DAY_MS))


def lift_counter(model: Any, connection: Any) -> list[str]:
    """SQL that puts the counter above all IDs, where it has to be and is not known to be yet."""
    table, start = model._meta.db_table, id_bounds().stop
    quoted = connection.ops.quote_name(table)
    if connection.vendor == "mysql":
        is_lifted = _mysql_counter(table, connection) >= start
        return [] if is_lifted else [f"ALTER TABLE {quoted} AUTO_INCREMENT = {start}"]
    if connection.vendor == "sqlite":
        name = "'{}'".format(table.replace("'", "''"))
        return [
            f"INSERT INTO sqlite_sequence (name, seq) SELECT {name}, 0 "
            f"WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = {name})",
            f"UPDATE sqlite_sequence SET seq = max(seq, {start}) WHERE name = {name}",
        ]
    return []


def lower_counter(model: Any, connection: Any) -> list[str]:
    """SQL that brings MySQL's counter back to the highest key, for a column that was narrowed."""
    table = model._meta.db_table
    if connection.vendor != "mysql" or _mysql_counter(table, connection) < 2**31:
        return []
    return [f"ALTER TABLE {connection.ops.quote_name(table)} AUTO_INCREMENT = 1"]


def _mysql_counter(table: str, connection: Any) -> int:
    with connection.cursor() as cursor:
        if table not in connection.introspection.table_names(cursor):
            return 0
        # The figure in information_schema may be a day old.
        cursor.execute(f"SHOW CREATE TABLE {connection.ops.quote_name(table)}")
        found = re.search(r"^\) .*?AUTO_INCREMENT=(\d+)", cursor.fetchone()[1], re.MULTILINE)
    return int(found[1]) if found else 0


def resume_counter(model: Any, connection: Any) -> list[str]:
    """SQL that takes PostgreSQL's sequence past the old keys, after a migration is reversed."""
    if connection.vendor != "postgresql":
        return []
    table, column = connection.ops.quote_name(model._meta.db_table), model._meta.pk.column
    sequence = "pg_get_serial_sequence('{}', '{}')".format(
        table.replace("'", "''"), column.replace("'", "''")
    )
    key = connection.ops.quote_name(column)
    return [
        f"SELECT setval({sequence}, greatest(max({key}), nextval({sequence}))) "
        f"FROM {table} WHERE {key} < {id_bounds().start}"
    ]
