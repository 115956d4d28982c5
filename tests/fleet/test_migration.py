"""Moving to Tickmint with no downtime, by the recipes in the docs."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.command import tickmint
from rig.expect import assert_distinct, blocks, fails
from tickmint import Segments, Snowflake

COLUMNS = "biz_tag varchar(128) PRIMARY KEY, max_id bigint NOT NULL DEFAULT 1, step int NOT NULL"


def create(server, name, table):
    automatic = "ON UPDATE CURRENT_TIMESTAMP" * (server.scheme == "mysql")
    server.sql(
        f"CREATE TABLE {table} ({COLUMNS}, description varchar(256), "
        f"update_time timestamp NOT NULL {automatic})",
        f"INSERT INTO {table} VALUES ('order_pay', 2001, 7, 'payments', '2020-01-02 03:04:05')",
        *[f"GRANT ALL ON {table} TO app"] * (server.scheme == "postgres"),
        database=name,
    )


def recipe(heading, **names):
    for code in blocks("migration.md", heading, "python"):
        exec(code, names)
    return names


@pytest.mark.parametrize(("table", "offset"), [("leaf_alloc", 0), ("order_id_segment", 1)])
def test_the_old_allocator_and_ours_draw_from_one_row_at_once(table, offset, database):
    name = database.new_store()
    create(database, name, table)
    url = f"{database.url(name)}?segment_table={table}"
    before = database.sql(f"SELECT * FROM {table}", database=name)[0]
    assert Segments(store=url, name="order_pay").next_id() == 2001 + offset
    assert database.sql(f"SELECT * FROM {table}", database=name) == [
        ("order_pay", 3001, *before[2:])
    ]

    def old():
        values = []
        with database.connect(name) as connection, connection.cursor() as cursor:
            for _ in range(300):
                cursor.execute("BEGIN")
                cursor.execute(
                    f"UPDATE {table} SET max_id = max_id + step WHERE biz_tag = 'order_pay'"
                )
                cursor.execute(
                    f"SELECT biz_tag, max_id, step FROM {table} WHERE biz_tag = 'order_pay'"
                )
                _, max_id, step = cursor.fetchone()
                cursor.execute("COMMIT")
                values += range(max_id - step + offset, max_id + offset)
        return values

    def ours():
        ids = Segments(store=url, name="order_pay", step=5, reserve_ahead_ms=0)
        return [ids.next_id() for _ in range(1500)]

    with ThreadPoolExecutor() as threads:
        drawn = list(threads.map(lambda draw: draw(), [old, ours, old, ours]))
    assert_distinct([value for values in drawn for value in values])
    assert min(drawn[0]) < max(drawn[1]), "they did not run at once"
    assert min(drawn[1]) < max(drawn[0]), "they did not run at once"


def test_leaving_leaf(servers):
    server = servers("mysql")
    name = server.new_store()
    create(server, name, "leaf_alloc")
    assert recipe("From Leaf's segments", url=server.url(name))["payments"].next_id() > 2001
    with fails("invalid_config", "no row"):
        Segments(store=f"{server.url(name)}?segment_table=leaf_alloc", name="order_pya").next_id()
    # A client that forgot the table would count from 1.
    with fails("config_mismatch"):
        Segments(store=server.url(name), name="order_pay").next_id()


def test_a_repair_through_the_plain_url_reaches_shared_rows(servers):
    server = servers("mysql")
    name = server.new_store()
    create(server, name, "leaf_alloc")
    shared = {"store": f"{server.url(name)}?segment_table=leaf_alloc", "name": "order_pay"}
    Segments(**shared).warm()
    tickmint("store", "advance", "--store", server.url(name), "--floor", "order_pay=9000000")
    assert Segments(**shared).next_id() == 9_000_000


def test_leaving_hutool(tmp_path):
    now_ms, url = int(time.time() * 1000), str(tmp_path / "ids.db")
    highest = (now_ms - 1288834974657) << 22 | 511 << 12 | 4095
    with fails("time_out_of_range"):
        Snowflake(store=url, name="careless", above=highest).next_id()
    ids = recipe("From Hutool, MyBatis-Plus or Leaf's Snowflake", url=url, highest_id=highest)[
        "ids"
    ]
    assert all(n > highest and n >> 12 & 1023 >= 512 for n in ids.next_ids(10_000))


def test_leaving_an_auto_increment_column(servers):
    server = servers("postgres")
    name = server.new_store()
    old = "INSERT INTO orders (total) SELECT generate_series(1, 50)"
    server.sql("CREATE TABLE orders (id bigserial PRIMARY KEY, total int)", old, database=name)
    heading = "From an auto-increment column"
    server.sql(*blocks("migration.md", heading, "sql"), database=name)
    ids = recipe(heading, url=server.url(name))["orders"]
    server.sql(old, f"INSERT INTO orders VALUES ({ids.next_id()}, 1)", old, database=name)
    with pytest.raises(Exception, match="maximum value"):
        server.sql("SELECT setval('orders_id_seq', 999999999)", old, database=name)
