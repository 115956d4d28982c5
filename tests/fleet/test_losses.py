"""Real servers lose writes and restart. Nothing may repeat, and issuing has to resume."""

import contextlib
import functools
import os
import subprocess
import time

import pytest
from rig.client import Store, draw_together, failures
from rig.command import tickmint
from rig.expect import assert_distinct
from rig.losses import LOSSES, SERVERS, Site
from rig.process import BIN, eventually
from rig.redis import Redis, Valkey
from rig.service import SERVED, front
from tickmint import OrderFormat, Segments, TickmintError

RESTARTS = 50 if os.environ.get("TICKMINT_FAULT_VALUES") else 5

SERIAL_DIGITS = {"hourly": 6, "yearly": 8, "undated": 9}
KINDS = {
    "snowflake": {"type": "Snowflake"},
    "hlc": {"type": "Hlc", "node": "one"},
    "segments": {"type": "Segments", "end": 2**31},
    "hourly": {"type": "OrderNumbers", "format": "{YYMMDDHH}{serial:6}{luhn}"},
    "yearly": {"type": "OrderNumbers", "format": "{YY}{serial:8}{luhn}"},
    "undated": {"type": "OrderNumbers", "format": "N{serial:9}"},
}
# These are first used after the backup, so the loss leaves no trace of them.
ERASED = {"erased-segments": KINDS["segments"], "erased-hourly": KINDS["hourly"]}
COUNTED = ["segments", *SERIAL_DIGITS, *ERASED]
FLOORS = {"segments": 100_000_000, "erased-segments": 100_000_000, "undated": 700_000_000}


def now_ms():
    return time.time_ns() // 1_000_000


def stopped_clocks(timeout_ms):
    """Kinds whose clocks stand at this moment.

    The real clock has left a lost grant behind by the time that a server is back, so only these
    ask for the same ticks again. They may be refused, but they may not repeat.
    """
    stopped = {"clock": now_ms(), "timeout_ms": timeout_ms}
    return {
        "stopped-snowflake": {"type": "Snowflake", "worker": 8, **stopped},
        "stopped-hlc": {**KINDS["hlc"], **stopped},
    }


def serial(name, number):
    return OrderFormat(KINDS[name]["format"]).parse(number).serial


def only(names, drawn):
    return {name: each for name, each in drawn.items() if name in names}


@pytest.fixture(scope="module")
def sites(tmp_path_factory):
    """Gives the site of a kind, which is started on first use."""
    with contextlib.ExitStack() as stack:
        start = functools.cache(
            lambda kind: stack.enter_context(Site(kind, tmp_path_factory.mktemp(kind)))
        )
        yield lambda kind: start(kind.removesuffix(SERVED))


class Scene(contextlib.ExitStack):
    """Three stores on one server, which differ in the clients that meet the loss.

    In `new`, no client lives through it. In `idle`, one does that has not drawn since the backup,
    and so cannot see a mark go back. In `busy`, one that has drawn since meets a new one.
    """

    def __init__(self, site, kind):
        super().__init__()
        self.site, self.names = site, [site.new_store() for _ in range(3)]
        urls = [
            self.enter_context(front(kind, site.url(name), next(site.paths))) for name in self.names
        ]
        # Each instance of the service that starts has to connect to the store anew.
        self.stopped = stopped_clocks(10_000 if kind.endswith(SERVED) else 2500)
        self.stores = {
            label: self.enter_context(Store(url, KINDS | ERASED | self.stopped))
            for label, url in zip(["new", "idle", "busy"], urls, strict=True)
        }

    def suffer(self, loss):
        """Draws before and after the backup, and loses the latter. Sets `clients` for later."""
        new, idle, busy = self.stores.values()
        gone, survivors = new.client(), [idle.client(), busy.client()]
        first = draw_together([gone, *survivors], KINDS, 20)
        assert not failures(*first)
        lose = self.site.prepare(loss, self.names)

        doomed = [gone, idle.client(), busy.client()]
        assert not failures(*draw_together(doomed, new.kinds, 2500))
        assert not failures(survivors[1].draw(KINDS | ERASED, 2500))
        for client in doomed:
            client.kill()
        before = self.site.server.marks(self.names[0])
        self.lost_at_ms = now_ms()
        lose()
        after = self.site.server.marks(self.names[0])
        assert after.get("segment/segments", 0) < before["segment/segments"], "the rig lost nothing"

        self.seams_before = {each.last_seam_ms for drawn in first for each in drawn.values()}
        self.clients = [new.client(), *survivors, busy.client()]

    def draw(self, names):
        """Each client draws more than it can have in stock, and nothing may have repeated."""
        draws = draw_together(self.clients, names, 8000)
        repeats = {label: store.repeats() for label, store in self.stores.items()}
        assert not any(repeats.values()), f"values repeated: {repeats}"
        return draws

    def assert_resumed(self):
        """By now the ticks that the survivors held have passed, so all of them need the store."""
        draws = self.draw(KINDS | ERASED)
        assert not failures(*draws)
        assert self.seams_before == {None}
        for drawn in draws:
            for name in COUNTED:
                assert self.lost_at_ms - 2000 <= drawn[name].last_seam_ms <= now_ms(), name


@pytest.mark.parametrize(
    ("kind", "loss"),
    [(kind, loss) for kind in LOSSES for loss in LOSSES[kind] if loss != "drop"]
    + [("postgres" + SERVED, "failover"), ("default_redis" + SERVED, "crash")],
)
def test_lost_writes_repeat_nothing_and_issuing_resumes(kind, loss, sites):
    with Scene(sites(kind), kind) as scene:
        scene.suffer(loss)
        draws = scene.draw(KINDS | ERASED | scene.stopped)
        assert not failures(*(only(KINDS | ERASED, drawn) for drawn in draws))
        scene.assert_resumed()

        new = draws[0]
        assert new["segments"].values[0] > 10_000_000
        for name in "yearly", "undated":
            assert serial(name, new[name].values[0]) >= 10 ** SERIAL_DIGITS[name] // 2 - 1


@pytest.mark.parametrize("kind", [*SERVERS, "postgres" + SERVED])
def test_after_a_dropped_table_segments_and_undated_numbers_wait_for_a_floor(kind, sites):
    with Scene(sites(kind), kind) as scene:
        scene.suffer("drop")
        for drawn in scene.draw(KINDS | ERASED | scene.stopped):
            assert {drawn[name].code for name in FLOORS} == {"store_regressed"}, failures(drawn)
            assert not failures(only((KINDS | ERASED).keys() - FLOORS.keys(), drawn))

        for url in map(scene.site.url, scene.names):
            for name, floor in FLOORS.items():
                flags = ["--serial"] * (name == "undated")
                tickmint("store", "floor", "--store", url, *flags, f"{name}={floor}")
        scene.assert_resumed()

        issued = scene.stores["new"].issued
        assert issued["segments"][-8000] >= FLOORS["segments"]
        assert serial("undated", issued["undated"][-8000]) >= FLOORS["undated"]


@pytest.mark.parametrize(
    ("kind", "loss"),
    [
        ("postgres", "dump"),
        ("postgres", "base_backup"),
        ("postgres" + SERVED, "dump"),
        ("mysql", "dump"),
        ("redis", "hot_copy"),
        ("zookeeper", "hot_copy"),
    ],
)
def test_one_backup_restored_twice_repeats_nothing(kind, loss, sites):
    site = sites(kind)
    name = site.new_store()
    with front(kind, site.url(name), next(site.paths)) as url, Store(url, KINDS) as store:
        draws = [store.draw(KINDS, 10)]
        restore = site.prepare(loss, [name])
        draws.append(store.draw(KINDS, 10))
        # Only the time between the two restores sets them apart, and here that is a few seconds.
        for _ in range(2):
            restore()
            draws.append(store.draw(KINDS, 10))
        assert not store.repeats(), f"values repeated: {store.repeats()}"
        assert not failures(*draws)


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("kind", SERVERS)
def test_many_restarts_repeat_nothing_and_use_up_little(kind, sites):
    site = sites(kind)
    with Store(site.url(site.new_store()), KINDS) as store:
        survivor = store.client()
        assert not failures(survivor.draw(KINDS, 20))
        draws = []
        for left in reversed(range(RESTARTS)):
            # Kills and clean stops take turns. A kill of a Redis with no log is a loss, as above.
            site.server.restart(clean=len(draws) % 2 == 1 or kind == "default_redis")
            # A new Snowflake waits for three seconds after a seam.
            names = [name for name in KINDS if name != "snowflake" or left % 10 == 0]
            client = store.client()
            drawn, survived = draw_together([client, survivor], names, 20)
            client.kill()
            assert not store.repeats(), f"values repeated: {store.repeats()}"
            assert not failures(drawn, survived)
            draws.append(drawn)

    first, last = draws[0], draws[-1]
    assert last["segments"].values[-1] < 2**30
    for name, digits in SERIAL_DIGITS.items():
        # The first seam goes to the middle. An hour that began since may have started lower.
        jumped = max(serial(name, first[name].values[0]), 10**digits // 2)
        assert jumped < 0.6 * 10**digits, name
        assert serial(name, last[name].values[-1]) < (jumped + 10**digits) / 2, name


@pytest.mark.parametrize("kind", ["postgres", "pgbouncer"])
def test_a_clean_restart_of_postgres_makes_no_seam(kind, sites):
    site = sites(kind)
    with Store(site.url(site.new_store()), KINDS) as store:
        before = store.draw(KINDS, 20)
        site.server.restart(clean=True)
        after = store.draw(KINDS, 20)
    assert not store.repeats(), f"values repeated: {store.repeats()}"
    assert not failures(before, after)
    assert after["segments"].values[0] < 10_000
    assert all(serial(name, after[name].values[0]) < 1000 for name in SERIAL_DIGITS)
    assert {each.last_seam_ms for each in after.values()} == {None}


@pytest.mark.parametrize("kind", [Redis, Valkey])
def test_a_failover_and_back_shows_after_redis_has_forgotten_its_replication_id(kind, folder):
    with kind(folder / "a", "--repl-backlog-ttl", "1") as first, kind(folder / "b") as second:
        with Store(first.url(first.new_store()), KINDS) as store:
            draws = [store.draw(KINDS, 20)]
            second.fall_behind(first)
            draws.append(store.draw(KINDS, 20))
            second.promote()
            first.fall_behind(second)
            first.promote()
            eventually(lambda: first.call("INFO")["master_replid2"] in (0, "0" * 40))
            draws.append(store.draw(KINDS, 20))
        assert not store.repeats(), f"values repeated: {store.repeats()}"
        assert not failures(*draws)


def test_a_database_that_was_copied_from_a_template_repeats_nothing(sites):
    site = sites("postgres")
    name = site.new_store()
    with Store(site.url(name), KINDS) as store:
        draws = [store.draw(KINDS, 20)]
        eventually(lambda: site.server.sql(f"CREATE DATABASE copy TEMPLATE {name} OWNER app") == [])
        draws.append(store.draw(KINDS, 20))
        site.server.sql(
            f"DROP DATABASE {name} WITH (FORCE)", f"ALTER DATABASE copy RENAME TO {name}"
        )
        draws.append(store.draw(KINDS, 20))
    assert not store.repeats(), f"values repeated: {store.repeats()}"
    assert not failures(*draws)


def test_clients_do_not_spoil_a_restore_that_is_under_way(sites):
    site = sites("postgres")
    server, name = site.server, site.new_store()
    server.sql(*(f"CREATE TABLE t{n} (id serial PRIMARY KEY)" for n in range(200)), database=name)
    url, issued = site.url(name), []

    def draw():
        with contextlib.suppress(TickmintError), Segments(store=url, timeout_ms=1000) as ids:
            issued.append(ids.next_id())

    draw()
    (site.folder / "dump.sql").write_text(server.dump(name))
    draw()
    load = [BIN / "psql", *server.login(name), "--quiet", "--file", site.folder / "dump.sql"]
    with subprocess.Popen(load, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as restore:
        while restore.poll() is None:
            draw()
        assert b"tickmint_marks" not in restore.stderr.read()
    assert_distinct([*issued, Segments(store=url).next_id()])
