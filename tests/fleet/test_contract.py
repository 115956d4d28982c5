"""What every built-in store has to do."""

import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.expect import assert_distinct, fails
from rig.fleet import LANGUAGES, Drawer
from rig.process import eventually
from rig.proxy import Proxy
from rig.service import SERVED
from tickmint import Hlc, OrderNumbers, Segments, Snowflake
from tickmint.testing import BuiltInStore, check_store

DIRECT = ["sqlite", "postgres", "pgbouncer", "mysql", "mariadb", "redis", "valkey", "zookeeper"]
also_served = pytest.mark.parametrize("url", [*DIRECT, "postgres" + SERVED], indirect=True)


@pytest.mark.parametrize("url", DIRECT + [kind + SERVED for kind in DIRECT], indirect=True)
def test_reserve_keeps_the_contract_up_to_the_largest_mark(url):
    check_store(BuiltInStore(url))


def race(url, barrier, results):
    barrier.wait()
    store = BuiltInStore(url)
    results.put([store.reserve(f"race/{key}", 0, 1, 100) for key in range(20)])


@also_served
def test_processes_race_to_set_the_store_up_and_to_insert_each_key(url):
    context = multiprocessing.get_context("fork")
    barrier, results = context.Barrier(8), context.Queue()
    for _ in range(8):
        context.Process(target=race, args=(url, barrier, results)).start()
    marks = zip(*(results.get(timeout=60) for _ in range(8)), strict=True)
    assert [sorted(each) for each in marks] == [list(range(8))] * 20


@also_served
def test_a_fork_with_an_open_connection_harms_neither_side(url):
    context = multiprocessing.get_context("fork")
    ids, results = Segments(store=url, step=5, reserve_ahead_ms=0), context.Queue()

    def draw():
        return [ids.next_id() for _ in range(200)]

    values = draw()
    children = [context.Process(target=lambda: results.put(draw())) for _ in range(3)]
    for child in children:
        child.start()
    values += draw()
    for _ in children:
        values += results.get(timeout=60)
    for child in children:
        child.join()
    assert_distinct(values + draw())
    assert ids.stats()["reservation_failures"] == 0


@also_served
@pytest.mark.usefixtures("folder")
def test_each_generator_works_from_both_languages(url):
    for kind, options in [
        ("Snowflake", {}),
        ("Segments", {}),
        ("OrderNumbers", {"format": "{YY}{serial:7}"}),
    ]:
        drawers = [
            Drawer(language, kind, {"store": url, **options}, calls=3000) for language in LANGUAGES
        ]
        assert_distinct([value for drawer in drawers for value in drawer.finish()])
    assert Hlc(store=url).now() < Hlc(store=url, clock=lambda: 0).now()


def test_tls_is_verified(server):
    name = server.new_store()
    assert Segments(store=server.tls_url(name)).next_id() == 1
    for url in server.tls_url(name, host="127.0.0.1"), server.tls_url(name, authority="other.pem"):
        with fails("store_unavailable", "certificate"):
            Segments(store=url, timeout_ms=2000).next_id()
    with fails("invalid_config", "none.pem"):
        Segments(store=server.tls_url(name, authority="none.pem")).next_id()


def test_a_wrong_password_fails_for_good_and_is_never_shown(server):
    name = server.new_store()
    Segments(store=server.url(name)).warm()
    ids = Segments(store=server.url(name, password="hunter2"), timeout_ms=600_000)
    with fails("store_unavailable") as caught:
        ids.next_id()
    assert not caught.value.retryable
    assert "hunter2" not in f"{caught.value!r} {ids!r} {ids.health()!r}"


def test_a_later_format_is_refused(server):
    url = server.url(server.new_store())
    BuiltInStore(url).reserve("format", 2, 0, 2)
    with fails("store_unsafe", "newer"):
        Segments(store=url + "?another=connection").next_id()


def test_generators_share_a_few_connections_and_let_them_go(servers):
    server = servers("postgres")
    with Proxy(server.port) as proxy:
        url = server.url(server.new_store(), port=proxy.port)
        orders, ids = OrderNumbers(store=url), Snowflake(store=url)
        time.sleep(0.1)
        assert proxy.accepted == 0
        with ThreadPoolExecutor(30) as threads:
            assert_distinct(
                list(threads.map(lambda n: orders.next_number(business=n, region=0), range(100)))
            )
        ids.next_id()
        assert proxy.accepted <= 4
        eventually(lambda: not proxy.sockets, seconds=20)
