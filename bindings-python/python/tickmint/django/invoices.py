"""Invoice numbers with no gaps, which are counted inside the caller's transaction."""

from __future__ import annotations

from datetime import date, datetime

from django.db import connections, models, router
from django.db.transaction import TransactionManagementError
from django.utils import timezone

from .._gapless import Period
from .._native import OrderFormat

__all__ = ["GaplessCounter"]


class GaplessCounter(models.Model):
    """The table of one series of numbers. Subclass it in an app, and make its migration."""

    first_number: models.CharField[str, str] = models.CharField(primary_key=True, max_length=128)
    last_serial: models.BigIntegerField[int, int] = models.BigIntegerField()

    class Meta:
        abstract = True

    @classmethod
    def next_number(
        cls,
        format: OrderFormat | str,
        when: date | None = None,
        /,
        *,
        using: str | None = None,
        **fields: int,
    ) -> str:
        """The next number of the period of `when`, which is now in `TIME_ZONE` by default.

        It must be called inside `transaction.atomic()`. Other callers for that period then wait
        until the transaction ends, and get the same number if it is rolled back.
        """
        connection = connections[using or router.db_for_write(cls)]
        if not connection.in_atomic_block:
            raise TransactionManagementError(
                "a gapless number must be drawn inside the transaction.atomic() block that saves it"
            )
        when = when or timezone.now()
        if isinstance(when, datetime) and timezone.is_aware(when):
            # The active zone is the visitor's, and must not decide the year of an invoice.
            when = when.astimezone(timezone.get_default_timezone())
        period = Period(format, when, fields)
        table = connection.ops.quote_name(cls._meta.db_table)
        with connection.cursor() as cursor:

            def execute(sql: str) -> int | None:
                cursor.execute(sql.replace(":key", "%(key)s"), {"key": period.key})
                row = cursor.fetchone() if cursor.description else None
                return row[0] if row else None

            return period.next_number(connection.vendor, table, execute)
