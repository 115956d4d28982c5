"""Lost writes, the runbook's repair, and pruning."""

import json
import os
import re
import sqlite3
import time

import pytest
from rig.command import DIST, tickmint
from rig.expect import assert_distinct, blocks, fails
from rig.process import BIN, eventually, run
from tickmint import OrderNumbers, Segments, Snowflake
from tickmint.testing import BuiltInStore, ManualClock

HOUR_MS = 3_600_000
FIELDS = {"business": 1, "region": 0}


def follow(heading, url):
    """Runs the commands of a section of the runbook."""
    environment = {**os.environ, "TICKMINT_STORE": url, "PATH": f"{DIST}:{os.environ['PATH']}"}
    return run("bash", "-ec", "".join(blocks("runbook.md", heading, "sh")), env=environment)


def marks(url, prefix=""):
    lines = tickmint("store", "show", "--json", "--store", url, "--prefix", prefix).splitlines()
    return {row["key"]: int(row["mark"]) for row in map(json.loads, lines)}


def draw(url, offset_ms=0):
    """Values of each kind, from new generators."""
    timed = {"store": url, "clock": lambda: time.time() * 1000 + offset_ms}
    return [
        *Snowflake(**timed).next_ids(5000),
        *Segments(name="payment", store=url).next_ids(5000),
        *OrderNumbers(**timed).next_numbers(50, **FIELDS),
    ]


def assert_repaired(url, issued):
    assert Segments(name="payment", store=url).next_id() == 9_000_000
    with fails("workers_exhausted", "repaired"):
        Snowflake(store=url).next_id()
    for hours in 0, 1:
        with fails("exhausted", "closed") as caught:
            OrderNumbers(
                store=url, clock=ManualClock(marks(url)["fence/order"] + hours * HOUR_MS)
            ).next_number(**FIELDS)
    vouched = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", str(caught.value))}
    with fails("invalid_config", "another length"):
        OrderNumbers(store=url, **vouched)
    wider = OrderNumbers(store=url, format="{YYMMDDHH}{serial:11}{luhn}", **vouched)
    assert_distinct([*issued, wider.next_number(), *draw(url, 2 * HOUR_MS)])
    Snowflake(store=url, clock=lambda: time.time() * 1000 + 121_000).next_id()


def test_restoring_an_old_backup_by_the_runbook(servers):
    server = servers("postgres")
    name = server.new_store()
    url, login = (
        server.url(name),
        ["-d", f"host=127.0.0.1 port={server.port} user=root dbname={name}"],
    )
    running = Segments(name="payment", store=url)
    issued = [running.next_id()]
    backup, settings = run(BIN / "pg_dump", *login, "--clean"), marks(url, "settings/")
    issued += draw(url) + running.next_ids(5000)
    eventually(lambda: running.stats()["stock"] > 2000)
    run(BIN / "psql", *login, input=backup)

    with fails("store_regressed", "went back"):
        running.next_ids(100_000)
    for kind in Snowflake, Segments, OrderNumbers:
        with fails("store_regressed", "marked"):
            kind(name="payment", store=url).warm()
    assert "lost writes" in tickmint("store", "show", "--store", url, status=1)
    assert "payment" in tickmint("store", "advance", "--store", url, status=2)

    follow("After a restore, a flush or a lossy failover", url)
    assert marks(url, "settings/").items() >= settings.items()
    assert_repaired(url, issued)


def test_flushing_redis_by_the_runbook(servers):
    server = servers("redis")
    name = server.new_store()
    url = server.url(name)
    issued, running = draw(url), Segments(name="payment", store=url)
    issued.append(running.next_id())
    server.call("FLUSHDB", database=name)
    with fails("store_unsafe", "flushed"):
        draw(url)

    # A repair that stops half-way leaves the store closed.
    assert "floor" in tickmint(
        "store", "advance", "--store", url, "--margin", "payment=5", status=2
    )
    with fails("store_regressed"):
        draw(url)

    follow("After a restore, a flush or a lossy failover", url)
    assert_repaired(url, issued)
    assert running.next_ids(5000)[-1] > 9_000_000


def test_a_name_that_the_repair_left_out_is_refused_until_it_has_a_floor(folder):
    tickmint("store", "init", "--store", "ids.db")
    tickmint("store", "advance", "--store", "ids.db")
    with fails("store_regressed", "store floor"):
        Segments(store="ids.db").next_id()
    tickmint("store", "floor", "--store", "ids.db", "default=700")
    assert Segments(store="ids.db").next_id() == 700
    assert "its mark" in tickmint("store", "floor", "--store", "ids.db", "default=5", status=2)


def test_what_was_granted_between_the_loss_and_the_repair_is_thrown_away(folder):
    options = {"store": "ids.db", "fallback": "spare.db"}
    running = Segments(**options)
    running.warm()
    tickmint("store", "advance", "--store", "ids.db", "--floor", "default=9000000")
    running.next_ids(600)
    eventually(lambda: running.stats()["stock"] > 500)
    assert running.next_id() >= 9_000_000
    running.close()
    Segments(**options).warm()
    with sqlite3.connect("spare.db") as spare:
        assert spare.execute("SELECT min(mark) FROM tickmint_marks").fetchone()[0] >= 9_000_000


@pytest.mark.parametrize(
    ("lost_until", "later_minutes", "template"),
    [
        ("2026-03-08T06:59Z", 2, "{YYMMDDHH}{serial:4}"),
        ("2025-11-02T06:10Z", 40, "{YYMMDDHHmm}{serial:4}"),
    ],
)
def test_a_change_of_local_time_opens_no_period_that_was_used(
    lost_until, later_minutes, template, folder
):
    tickmint("store", "init", "--store", "ids.db")
    tickmint("store", "advance", "--store", "ids.db", "--lost-until", lost_until)
    clock = ManualClock(marks("ids.db")["fence/order"] + later_minutes * 60_000)
    with fails("exhausted", "closed"):
        OrderNumbers(
            store="ids.db", zone="America/New_York", format=template, clock=clock
        ).next_number()


def test_a_margin_counts_from_the_mark(tmp_path):
    url = str(tmp_path / "ids.db")
    Segments(store=url).next_id()
    tickmint("store", "advance", "--store", url, "--margin", "default=500")
    assert Segments(store=url).next_id() == 1501
    assert "past" in tickmint(
        "store", "advance", "--store", url, "--lost-until", "2999-01-01T00:00Z", status=2
    )


def test_pruning_closes_old_periods_for_any_clock(url):
    now_ms = int(time.time() * 1000)
    clocks = {days: ManualClock(now_ms - days * 24 * HOUR_MS) for days in (400, 45, 31, 29, 0)}
    running = {days: OrderNumbers(store=url, clock=clock) for days, clock in clocks.items()}
    for orders in running.values():
        orders.next_numbers(2, **FIELDS)
    assert follow("Pruning", url) == "3 keys deleted\n"
    assert list(marks(url, "order/").values()) == [3, 3]

    clocks[100] = ManualClock(now_ms - 100 * 24 * HOUR_MS)
    for orders in running[45], running[31], OrderNumbers(store=url, clock=clocks[100]):
        with fails("time_out_of_range", "pruned"):
            orders.next_number(**FIELDS)
    assert running[29].format.parse(running[29].next_number(**FIELDS)).serial == 3


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["show", "--store", "none.db"], 2, "no file"),
        (["advance", "--store", "none.db"], 2, "no file"),
        (["show"], 2, "--store"),
        (["show", "postgres://app:hunter2@127.0.0.1/app"], 2, "a URL"),
        (["prune", "--store", "ids.db", "--keep-days", 1], 2, "two days"),
        (["prune", "--store", "ids.db", "--format", "{YYMMDD}{serial:13}"], 3, "config_mismatch"),
    ],
)
def test_mistakes_are_named_and_change_nothing(arguments, status, cause, folder):
    OrderNumbers(store="ids.db").warm()
    before = marks("ids.db")
    message = tickmint("store", *arguments, status=status)
    assert cause in message
    assert "hunter2" not in message
    assert (marks("ids.db"), BuiltInStore("ids.db").reserve("alarm/store", 0, 0, 0)) == (before, 0)
    assert not (folder / "none.db").exists()
