"""Gapless invoice numbers in Django and SQLAlchemy, on one table."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest
import sqlalchemy as sa
from django_project import migrate, shell, start
from rig.expect import blocks, fails
from sqlalchemy.orm import Session
from tickmint.sqlalchemy import GaplessCounter

DRIVERS = {"postgres:": "postgresql+psycopg:", "mysql:": "mysql+pymysql:"}
THREADS, EACH = 8, 30
TEMPLATE = "INV-{YYYY}-{serial:6}"

DJANGO = f"""
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
import pytest
from django.db import connection
from django.utils import timezone

def work(thread):
    for turn in range({EACH}):
        with transaction.atomic():
            write_invoice()
            transaction.set_rollback(turn % 3 == 0)
    connection.close()

with ThreadPoolExecutor({THREADS}) as threads:
    list(threads.map(work, range({THREADS})))

with pytest.raises(transaction.TransactionManagementError):
    InvoiceCounter.next_number("N{{serial:3}}")
with transaction.atomic(), timezone.override("Pacific/Auckland"):
    new_years_eve = timezone.localtime(datetime(2019, 12, 31, 23, tzinfo=UTC))
    assert InvoiceCounter.next_number({TEMPLATE!r}, new_years_eve) == "INV-2019-000001"
"""


def engine_of(server, name):
    scheme = f"{server.scheme}:"
    return sa.create_engine(server.url(name).replace(scheme, DRIVERS[scheme]), pool_size=THREADS)


def race(engine, when=None):
    """Each thread's first transaction is rolled back, as is every third after it."""
    counter = GaplessCounter(sa.MetaData())
    insert = sa.text("INSERT INTO orders_invoice (number) VALUES (:number)")

    def work(_):
        for turn in range(EACH):
            with Session(engine) as session:
                session.execute(insert, {"number": counter.next_number(session, TEMPLATE, when)})
                session.rollback() if turn % 3 == 0 else session.commit()

    with ThreadPoolExecutor(THREADS) as threads:
        list(threads.map(work, range(THREADS)))


def test_eight_threads_that_roll_back_leave_no_gap_and_no_repeat(folder, database):
    name = start(*blocks("django.md", "Gapless invoice numbers", "python"), database)
    migrate()
    engine, kept, year = engine_of(database, name), THREADS * EACH * 2 // 3, datetime.now(UTC).year
    shell(DJANGO)
    race(engine)
    race(engine, date(2021, 5, 1))
    engine.dispose()
    saved = database.sql("SELECT number FROM orders_invoice ORDER BY number", database=name)
    assert [number for (number,) in saved] == [
        *(f"INV-2021-{serial:06}" for serial in range(1, kept + 1)),
        *(f"INV-{year}-{serial:06}" for serial in range(1, 2 * kept + 1)),
    ]


def test_each_period_and_set_of_fields_counts_by_itself(folder, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "sqlite:///shop.sqlite")
    exec(*blocks("frameworks.md", "Gapless numbers in SQLAlchemy", "python"), names := {})
    counter, template = names["invoices"], "{YYMM}-{till:1}-{serial:1}"
    with names["engine"].begin() as connection:
        numbers = [
            counter.next_number(connection, template, date(2024, month, day), till=till)
            for month, day, till in [(1, 1, 1), (1, 31, 1), (1, 31, 2), (2, 1, 1), (1, 5, 1)]
        ]
        assert numbers == ["2401-1-1", "2401-1-2", "2401-2-1", "2402-1-1", "2401-1-3"]
        with fails("invalid_config", match="add a letter"):
            counter.next_number(connection, "{YYYYMMDD}{serial:10}")
    with names["engine"].connect() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        with pytest.raises(sa.exc.InvalidRequestError, match="AUTOCOMMIT"):
            counter.next_number(connection, TEMPLATE)
