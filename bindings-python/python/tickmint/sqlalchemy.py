"""Column types and gapless numbers for SQLAlchemy 2. An engine may be any generator's `store`."""

import sys
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Connection,
    Dialect,
    MetaData,
    String,
    Table,
    TypeDecorator,
    text,
)
from sqlalchemy.exc import InvalidRequestError
from sqlalchemy.orm import MappedColumn, Session, mapped_column, scoped_session
from sqlalchemy.sql import operators
from sqlalchemy.sql.operators import OperatorType
from sqlalchemy.types import TypeEngine

from . import _alembic
from ._default import next_id
from ._fields import Formats, parser_of
from ._gapless import Period
from ._native import IdGenerator, OrderFormat, signed_id

__all__ = ["GaplessCounter", "IdType", "OrderNumberType", "id_column"]

# Alembic before 1.18 loads no plugins. Its command imports it before env.py imports the models.
if "alembic" in sys.modules:
    _alembic.register()


class IdType(TypeDecorator[int]):
    """A BIGINT that takes an int or decimal text, and refuses a float."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: object, dialect: Dialect) -> int | None:
        return signed_id(value) if isinstance(value, str | float) else value  # type: ignore[return-value]

    def coerce_compared_value(self, op: OperatorType | None, value: object) -> TypeEngine[Any]:
        # A divisor or a pattern is no ID.
        is_id = op in (
            operators.eq,
            operators.ne,
            operators.in_op,
            operators.not_in_op,
            operators.lt,
            operators.le,
            operators.gt,
            operators.ge,
            operators.and_,
        )
        return self if is_id else self.impl_instance.coerce_compared_value(op, value)


def id_column(ids: IdGenerator | None = None, **options: Any) -> MappedColumn[int]:
    """A primary key that gets its IDs from `ids`, or else from the default generator."""
    draw = next_id if ids is None else lambda: ids.next_id()
    return mapped_column(
        IdType(), **{"primary_key": True, "autoincrement": False, "insert_default": draw, **options}
    )


class OrderNumberType(TypeDecorator[str]):
    """An order number of one of `formats`, which is stored as issued however it was typed."""

    impl = String(128)
    cache_ok = True

    def __init__(self, formats: Formats = ()) -> None:
        super().__init__()
        self._parser = parser_of(formats)
        self.formats = tuple(map(str, self._parser.formats))

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return None if value is None else self._parser.parse(value).text

    def coerce_compared_value(self, op: OperatorType | None, value: object) -> TypeEngine[Any]:
        # A pattern, a bound or a mistyped number is compared as it is, and does not fail.
        return _Sought(self.formats)

    def __repr__(self) -> str:
        return f"OrderNumberType({self.formats!r})"


class _Sought(OrderNumberType):
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        is_number = value is not None and self._parser.is_valid(value)
        return super().process_bind_param(value, dialect) if is_number else value


class GaplessCounter:
    """One series of numbers with no gaps. It adds its table to `metadata`, for your migrations."""

    def __init__(self, metadata: MetaData, name: str = "invoice_counter") -> None:
        self.table = Table(
            name,
            metadata,
            Column("first_number", String(128), primary_key=True),
            Column("last_serial", BigInteger, nullable=False),
        )

    def next_number(
        self,
        within: Session | scoped_session[Any] | Connection,
        format: OrderFormat | str,
        when: date | None = None,
        /,
        **fields: int,
    ) -> str:
        """The next number of the period of `when`, which is now in UTC by default.

        It counts in the transaction of `within`. Other callers for that period then wait until the
        transaction ends, and get the same number if it is rolled back.
        """
        period = Period(format, when or datetime.now(UTC), fields)
        connection = (
            within
            if isinstance(within, Connection)
            else within.connection(bind_arguments={"clause": self.table})
        )
        if connection._is_autocommit_isolation():
            raise InvalidRequestError(
                "a gapless number must be drawn inside the transaction that saves it, and this "
                "connection's isolation level is AUTOCOMMIT"
            )
        # Plain SQL is not subject to schema_translate_map, which may keep tenants apart.
        names, schema = (
            connection.dialect.identifier_preparer,
            connection.schema_for_object(self.table),
        )
        table = (f"{names.quote_schema(schema)}." if schema else "") + names.quote(self.table.name)

        def execute(sql: str) -> int | None:
            result = connection.execute(text(sql), {"key": period.key})
            return result.scalar() if result.returns_rows else None

        return period.next_number(connection.dialect.name, table, execute)
