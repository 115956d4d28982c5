"""Short transactions that give way to the application's."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from django.db import NotSupportedError, OperationalError, transaction

# PostgreSQL looks for a deadlock after a second, and ends whichever side is looking. A step that
# gives up its locks well before that never makes the application's transaction fail.
_LOCK_TIMEOUT_MS = 200
_PAUSE_S = 0.3
# Long enough for an autovacuum of the table, which a wait this short does not interrupt.
_PATIENCE_S = 600


def check_not_atomic(operation: Any, editor: Any) -> None:
    if editor.atomic_migration:
        raise NotSupportedError(
            f"{type(operation).__name__} commits as it goes, so that others can use the table "
            "meanwhile; set atomic = False in the migration"
        )


def run_step(editor: Any, step: Callable[[], object]) -> None:
    """Runs `step` in a transaction, and again for as long as it fails to get its locks."""
    connection, deadline = editor.connection, time.monotonic() + _PATIENCE_S
    limit = f"SET LOCAL lock_timeout = {_LOCK_TIMEOUT_MS}"
    if editor.collect_sql:
        editor.execute("BEGIN")
        if connection.vendor == "postgresql":
            editor.execute(limit)
        step()
        editor.execute("COMMIT")
        return
    while True:
        deferred = list(editor.deferred_sql)
        try:
            with transaction.atomic(connection.alias):
                if connection.vendor == "postgresql":
                    editor.execute(limit)
                step()
            return
        except OperationalError as error:
            if not _is_contention(error) or time.monotonic() > deadline:
                raise
            editor.deferred_sql[:] = deferred
            time.sleep(_PAUSE_S)


def _is_contention(error: OperationalError) -> bool:
    cause = error.__cause__
    # A lock's timeout or a deadlock, in psycopg 3 and 2, in MySQL's drivers and in SQLite.
    return (
        getattr(cause, "sqlstate", getattr(cause, "pgcode", None)) in ("55P03", "40P01")
        or error.args[:1] in ((1205,), (1213,))
        or getattr(cause, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    )
