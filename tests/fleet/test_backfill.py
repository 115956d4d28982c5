"""Backfills on real stores: beside released clients, in forks, and after writes are lost."""

import multiprocessing
import random
import time

import pytest
from rig.client import Store, failures
from rig.expect import assert_distinct
from rig.losses import Site
from rig.service import SERVED
from tickmint import OrderNumbers, Snowflake

HOUR_MS = 3_600_000
FORMAT = "{YYMMDDHH}{serial:6}{luhn}"
LIVE = {"ids": {"type": "Snowflake"}, "orders": {"type": "OrderNumbers", "format": FORMAT}}


def generators(url):
    options = {"store": url, "timeout_ms": 30_000}
    return Snowflake(name="ids", **options), OrderNumbers(name="orders", format=FORMAT, **options)


def old_times(count, hours):
    """Times in random order, and then more rows at one time than a worker number has IDs for."""
    now_ms, draw = time.time_ns() // 1_000_000, random.Random(1)
    return [now_ms - draw.randrange(hours * HOUR_MS) for _ in range(count)] + [now_ms] * 5000


def backfill(ids, orders, times):
    with ids.backfill() as past:
        values = [past.id_at(times[0]), *past.ids_at(times[1:])]
    assert [ids.layout.decode(each).unix_ms for each in values] == times
    numbers = [orders.next_number_at(times[0]), *orders.next_numbers_at(times[1:])]
    hours = [time.strftime("%y%m%d%H", time.gmtime(each // 1000)) for each in times]
    assert [number[:8] for number in numbers] == hours
    return [*values, *numbers]


def test_backfills_meet_neither_released_clients_nor_each_other(url):
    with Store(url, LIVE) as store:
        released = store.client(released=True)
        assert not failures(released.draw(LIVE, 10_000))
        ids, orders = generators(url)
        times = old_times(2000, 300) + [ids.layout.decode(store.issued["ids"][0]).unix_ms] * 5000
        values = backfill(ids, orders, times) + backfill(*generators(url), times)
        assert not failures(released.draw(LIVE, 10_000), store.draw(LIVE, 10_000, released=True))
    assert_distinct([str(each) for each in values + store.issued["ids"] + store.issued["orders"]])


@pytest.mark.parametrize("url", ["redis" + SERVED], indirect=True)
def test_backfills_go_through_the_service(url, servers):
    times = old_times(2000, 300)
    values = backfill(*generators(url), times) + backfill(*generators(url), times)
    servers("redis").restart(clean=True)
    assert_distinct([str(each) for each in values + backfill(*generators(url), times)])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_backfills_apart_from_its_parent(folder):
    both, times = generators(str(folder / "ids.db")), old_times(100, 10)
    values = backfill(*both, times)
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(backfill(*both, times)))
    child.start()
    values += backfill(*both, times) + results.get(timeout=60)
    child.join()
    assert_distinct([str(each) for each in values])


@pytest.mark.parametrize(("kind", "loss"), [("mysql", "dump"), ("redis", "hot_copy")])
def test_backfills_go_on_after_a_restore_and_a_restart(kind, loss, tmp_path):
    with Site(kind, tmp_path) as site:
        url = site.url(name := site.new_store())
        times = old_times(500, 50)
        values = backfill(*generators(url), times)
        restore = site.prepare(loss, [name])
        values += backfill(*generators(url), times)
        restore()
        values += backfill(*(running := generators(url)), times)
        site.server.restart(clean=True)
        values += backfill(*running, times) + backfill(*(new := generators(url)), times)
        assert new[0].health().last_seam_ms
    assert_distinct([str(each) for each in values])
