"""The SQL of docs/frameworks.md that reads the time out of an ID."""

import contextlib
import random
import sqlite3
from datetime import UTC, datetime

import pytest
import tickmint
from rig.expect import blocks

IDS = [0, 2**63 - 1, *(random.Random(seed).getrandbits(63) for seed in range(2000))]
QUERIES = blocks("frameworks.md", "The time of an ID in SQL", "sql")
TABLE = [
    "CREATE TABLE orders (id BIGINT)",
    f"INSERT INTO orders VALUES ({'),('.join(map(str, IDS))})",
]


@pytest.mark.parametrize("kind", ["postgres", "mysql", "mariadb", "sqlite"])
def test_sql_gives_the_decoded_time(kind, servers):
    (query,) = [query for query in QUERIES if kind in query.splitlines()[0].lower()]
    if kind == "sqlite":
        with contextlib.closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(";".join(TABLE))
            times = [datetime.fromisoformat(text) for (text,) in connection.execute(query)]
    else:
        server = servers(kind)
        zone = "SET TIME ZONE 'Europe/Berlin'" if kind == "postgres" else "SET time_zone = '+08:00'"
        times = [time for (time,) in server.sql(zone, *TABLE, query, database=server.new_store())]
    layout = tickmint.Layout.preset("default")
    in_utc = [time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC) for time in times]
    assert in_utc == [layout.decode(each).datetime for each in IDS]
