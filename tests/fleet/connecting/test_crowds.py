"""Hundreds of processes, and thousands of generators in one process, on one store."""

import contextlib
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis
from rig.expect import assert_distinct, fails
from rig.process import eventually
from rig.redis import Redis
from rig.sql import Postgres
from tickmint import Segments

# The default of 5000 is enough for the generators of one process. It is not for 300 processes
# that share two cores with their server, as `docs/sizing.md` says.
TIMEOUT_MS = int(os.environ.get("TEST_CROWD_TIMEOUT_MS", 60_000))

# It forks the processes, which start together. Each reports how long its first call took.
FLEET = """
import json, os, select, sys, time, tickmint
url, timeout_ms, count = json.loads(sys.argv[1])
# A server has processors of its own. Here it must not be one among hundreds that wait for two.
os.nice(19)
gate, opener = os.pipe()
for number in range(count):
    if os.fork():
        continue
    os.close(opener)
    ids, drawn = tickmint.Snowflake(store=url, timeout_ms=timeout_ms), []
    os.read(gate, 1)
    start = time.monotonic()
    while not drawn or not select.select([sys.stdin], [], [], 0.1)[0]:
        try:
            drawn.append(ids.next_id())
        except tickmint.TickmintError as error:
            drawn.append(str(error))
        if len(drawn) == 1:
            os.write(1, b"%f\\n" % (time.monotonic() - start))
    with open(f"drawn-{number}", "w") as file:
        json.dump(drawn, file)
    os._exit(0)
os.close(opener)
assert not any(os.wait()[1] for _ in range(count))
"""

FIRST_CALLS = """
import asyncio, json, os, sys, tickmint
url, timeout_ms, kind, names = json.load(sys.stdin)
generators = [getattr(tickmint, kind)(store=url, name=n, timeout_ms=timeout_ms) for n in names]

async def main():
    calls, threads = asyncio.gather(*(each.next_id_async() for each in generators)), 0
    while not calls.done():
        threads = max(threads, len(os.listdir("/proc/self/task")))
        await asyncio.sleep(0.005)
    failures = sum(each.stats()["reservation_failures"] for each in generators)
    print(json.dumps({"ids": await calls, "threads": threads, "failures": failures}))

asyncio.run(main())
"""


def first_calls(url, kind, names):
    """Makes a generator for each name in a new process, and all their first calls at once."""
    plan = json.dumps([url, TIMEOUT_MS, kind, names])
    return json.loads(
        subprocess.check_output([sys.executable, "-c", FIRST_CALLS], input=plan, text=True)
    )


def test_three_hundred_processes_share_a_postgresql_as_it_is_installed(folder):
    with Postgres(folder / "server") as server, server.connect() as application:
        assert application.execute("SHOW max_connections").fetchone() == ("100",)
        # As it is installed, PostgreSQL has no TLS. The rig's has, for other tests.
        plan = json.dumps([server.url(server.new_store()) + "?sslmode=disable", TIMEOUT_MS, 300])
        command = [sys.executable, "-c", FLEET, plan]

        def held():
            time.sleep(0.05)
            ours = "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'tickmint'"
            return application.execute(ours).fetchone()[0]

        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as fleet:
            slowest = max(float(fleet.stdout.readline()) for _ in range(300))
            print(f"the slowest first call took {slowest:.1f} s")
            # They are running once each has stocked up, a second after its first call.
            time.sleep(2)
            eventually(lambda: held() < 5)
            # Each renews its grant within this time.
            end, counts = time.monotonic() + 25, []
            while time.monotonic() < end:
                counts.append(held())
                if len(counts) % 20 == 0:
                    server.connect().close()
        assert fleet.returncode == 0
    drawn = [value for n in range(300) for value in json.loads((folder / f"drawn-{n}").read_text())]
    print(f"{len(drawn)} calls; held {sum(counts) / len(counts):.1f}, at most {max(counts)}")
    assert [value for value in drawn if isinstance(value, str)] == []
    assert_distinct(drawn)
    assert 0 < max(counts) < 25


@pytest.mark.parametrize("url", ["sqlite", "postgres"], indirect=True)
@pytest.mark.parametrize(("kind", "count"), [("Segments", 10_000), ("Snowflake", 1000)])
def test_the_first_calls_of_thousands_of_generators_take_few_threads(url, kind, count):
    result = first_calls(url, kind, [f"tenant{n}" for n in range(count)])
    assert (len(result["ids"]), result["failures"]) == (count, 0)
    assert result["threads"] < 40


def test_batches_of_rival_processes_grant_each_range_once_and_never_deadlock(url):
    Segments(store=url, name="first").warm()
    names = [f"tenant{n % 25}" for n in range(250)]
    with ThreadPoolExecutor(4) as threads:
        orders = [names, names[::-1]] * 2
        results = list(threads.map(lambda each: first_calls(url, "Segments", each), orders))
    assert [result["failures"] for result in results] == [0] * 4
    drawn = [
        pair
        for order, result in zip(orders, results, strict=True)
        for pair in zip(order, result["ids"], strict=True)
    ]
    assert sorted(drawn) == [(name, 1 + 1000 * n) for name in sorted(set(names)) for n in range(40)]
    # These compete for worker numbers, so many reservations of a batch are refused.
    assert_distinct(first_calls(url, "Snowflake", ["shop"] * 100)["ids"])


@contextlib.contextmanager
def no_room(server):
    """Takes all the connections that the application may have."""
    if isinstance(server, Redis):
        with redis.Redis("127.0.0.1", server.port, password=server.password) as own:
            own.config_set("maxclients", 1)
            try:
                yield
            finally:
                own.config_set("maxclients", 10_000)
        return
    limit, least, none = "ALTER ROLE app CONNECTION LIMIT {}", 0, -1
    if server.scheme == "mysql":
        limit, least, none = "ALTER USER app@localhost WITH MAX_CONNECTIONS_PER_HOUR {}", 1, 0
    server.sql(limit.format(least))
    try:
        # MySQL's least is one.
        with contextlib.suppress(Exception):
            Segments(store=server.url("none"), timeout_ms=500).warm()
        yield
    finally:
        server.sql(limit.format(none))


# Redis hangs up as it refuses, so its reason often does not arrive.
@pytest.mark.parametrize(
    ("kind", "reason"), [("postgres", "too many"), ("mariadb", "max_connections"), ("redis", None)]
)
def test_a_server_with_no_room_is_waited_for(kind, reason, servers):
    server = servers(kind)
    url = server.url(server.new_store())
    ids = Segments(store=url, timeout_ms=TIMEOUT_MS)
    with ThreadPoolExecutor(1) as threads:
        with no_room(server):
            waiting = threads.submit(ids.next_id)
            hasty = Segments(store=url + "?another=connection", timeout_ms=2000)
            with hasty, fails("store_unavailable", reason) as caught:
                hasty.next_id()
            assert caught.value.retryable
        assert waiting.result() == 1
    assert ids.stats()["reservation_failures"] == 0 or not reason
