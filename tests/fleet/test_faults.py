"""Clients, servers and networks fail while Python and Node draw. `Fleet` checks every value."""

import contextlib
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from rig.command import tickmint
from rig.expect import fails
from rig.fleet import OPTIONS, Fleet
from rig.losses import LOSSES, Site
from rig.process import eventually
from rig.proxy import Proxy
from rig.service import SERVED, front
from rig.sql import Mysql, Postgres
from rig.zookeeper import Ensemble
from tickmint import OrderNumbers
from tickmint.testing import BuiltInStore

KINDS = ["postgres", "pgbouncer", "mysql", "mariadb", "redis", "zookeeper"]
VALUES = int(os.environ.get("TICKMINT_FAULT_VALUES", 0))
if VALUES:
    KINDS += [kind + SERVED for kind in KINDS]
else:
    # On a busy machine, starting the instances again and again takes most of the time.
    KINDS += [pytest.param("postgres" + SERVED, marks=pytest.mark.timeout(900))]
LAYOUT = "--layout", OPTIONS["Snowflake"]["layout"]
# Two tests share the values of a long run, and each runs on every kind.
SHARE = VALUES / len(KINDS) / 2


@pytest.fixture
def fleet(folder):
    with Fleet(batch=10_000 if VALUES else 100) as fleet:
        yield fleet


@pytest.mark.parametrize("kind", KINDS)
def test_kills_cuts_black_holes_and_lost_replies(kind, servers, folder, fleet):
    server = servers(kind.removesuffix(SERVED))
    with Proxy(server.port, server.writes) as proxy, contextlib.ExitStack() as stack:
        # In clear, so that the proxy can tell a write.
        url = server.url(server.new_store(), port=proxy.port) + "?sslmode=disable"
        fleet.add(stack.enter_context(front(kind, url, folder, *LAYOUT)))
        while fleet.count() <= SHARE:
            fleet.issues()
            fleet.replace_all()
            fleet.issues()

            server.kill()
            time.sleep(0.5)
            server.start()
            fleet.issues()

            for _ in range(10):
                proxy.cut()
                time.sleep(0.05)
            fleet.issues()

            proxy.mode, proxy.dropped = "drop replies", 0
            eventually(lambda: proxy.dropped > 20)
            proxy.mode = "pass"
            fleet.issues()

            proxy.mode = "black hole"
            fleet.stops()
            proxy.mode = "pass"
            fleet.issues()


@pytest.mark.parametrize("kind", KINDS)
def test_failovers_restores_and_dropped_tables(kind, folder, fleet):
    with Site(kind.removesuffix(SERVED), folder / "site") as site:
        name = site.new_store()
        fleet.add(site.enter_context(front(kind, site.url(name), folder, *LAYOUT)))
        rounds = 0
        while fleet.count() <= SHARE:
            for turn, loss in enumerate(LOSSES[site.kind], rounds):
                fleet.issues()
                lose = site.prepare(loss, [name])
                fleet.issues()
                # At every other loss, no client has seen the store as it was.
                all_new = turn % 2 == 0 and loss != "drop"
                # MySQL loads a dump in several steps, and fails if a client makes the table first.
                in_steps = loss == "dump" and site.kind in ("mysql", "mariadb")
                with site.unreachable() if all_new or in_steps else contextlib.nullcontext():
                    if all_new:
                        fleet.replace_all()
                    lose()
                if loss == "drop":
                    floor = fleet.needs_floor()
                    tickmint("store", "floor", "--store", site.url(name), f"default={floor}")
                fleet.issues()
                fleet.replace_all()
            fleet.issues()
            rounds += 1


def fail_over(fleet, primary, standby, link, name):
    fleet.add(primary.url(name, host=f"127.0.0.1:{standby.port},127.0.0.1"))
    fleet.issues()
    # Whatever the primary granted from now on would be lost.
    link.mode = "black hole"
    fleet.stops()
    primary.kill()
    standby.promote()
    fleet.issues()
    fleet.replace_all()
    fleet.issues()


def test_failover_to_a_synchronous_postgres_standby(folder, fleet):
    with Postgres(folder / "a") as primary, Proxy(primary.port) as link:
        name = primary.new_store()
        with Postgres(folder / "b", link.port) as standby:
            # The default of the database is overridden.
            primary.sql(f"ALTER DATABASE {name} SET synchronous_commit = off")
            primary.sql(
                "ALTER SYSTEM SET synchronous_standby_names = '*'", "SELECT pg_reload_conf()"
            )
            eventually(
                lambda: primary.sql("SELECT sync_state FROM pg_stat_replication") == [("sync",)]
            )
            fail_over(fleet, primary, standby, link, name)


def test_a_commit_whose_wait_for_the_standby_is_cancelled_grants_nothing(folder):
    with Postgres(folder) as primary, ThreadPoolExecutor() as threads:
        store = BuiltInStore(primary.url(primary.new_store()))
        store.reserve("key", 0, 1, 100)
        primary.sql(
            "ALTER SYSTEM SET synchronous_standby_names = '*'",
            "SELECT pg_reload_conf()",
            "SELECT pg_sleep(1)",
        )
        waiting = threads.submit(store.reserve, "key", 0, 1, 100)
        eventually(
            lambda: primary.sql(
                "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
            )
        )
        with fails("store_unavailable", "synchronous replication"):
            waiting.result()


def test_retries_do_not_pile_up_while_the_standby_is_away(folder):
    with Postgres(folder) as primary:
        orders = OrderNumbers(store=primary.url(primary.new_store()), timeout_ms=100)
        orders.warm()
        primary.sql(
            "ALTER SYSTEM SET synchronous_standby_names = '*'",
            "SELECT pg_reload_conf()",
            "SELECT pg_sleep(1)",
        )
        for business in range(40):
            with fails("store_unavailable"):
                orders.next_number(business=business, region=0)
        assert len(primary.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'")) <= 3


def test_failover_to_a_semi_synchronous_mysql_replica(folder, fleet):
    with (
        Mysql(folder / "a") as primary,
        Mysql(folder / "b") as replica,
        Proxy(primary.port) as link,
    ):
        replica.follow(primary, link.port)
        fail_over(fleet, primary, replica, link, primary.new_store())


def test_the_minority_of_a_split_zookeeper_stops(folder, fleet):
    with Ensemble(folder) as ensemble:
        leader = ensemble.leader()
        hosts = [f"127.0.0.1:{node.port}" for node in ensemble.nodes]
        minority = fleet.add(f"zk://{hosts[leader]}/ids", ["python"])
        majority = fleet.add(f"zk://{','.join(hosts[leader:] + hosts[:leader])}/ids")
        fleet.issues()
        with ensemble.isolating(leader):
            fleet.stops(minority)
            fleet.issues(majority)
        fleet.issues()
