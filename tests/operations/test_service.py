"""`tickmint serve`."""

import contextlib
import http.client
import json
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from rig.command import DIST, tickmint
from rig.expect import assert_distinct
from rig.process import eventually, run
from rig.proxy import Proxy
from rig.service import TOKEN, Service, time_server

ORDERS = "/v1/orders/default?business=1&region=0"
FIGURES = {
    "/v1/orders/default?business=100&region=0": ["field", "found", "min", "max"],
    f"/v1/hlc/default?after={2**63 - 1}": ["offset_ms", "max", "retry_at_ms"],
}


@pytest.fixture
def service(folder):
    with Service(folder, "--store", "ids.db", TICKMINT_TOKEN=TOKEN) as service:
        yield service


def test_each_route_gives_its_values(service):
    assert service.ask("/api/segment/get/default", "PUT") == (200, "1")
    assert service.ask("/v1/segments/default?count=2", "POST") == (200, {"ids": ["2", "3"]})
    first = service.ask("/api/snowflake/get/default")[1]
    assert service.ask(f"/v1/snowflake/default/decode?value={first}")[1]["id"] == first
    number = service.ask(ORDERS + "&count=2")[1]["numbers"][1]
    assert service.ask(f"/v1/orders/default/decode?value=%23+{number}")[1]["serial"] == 2
    later = int(service.ask("/v1/hlc/default")[1]["stamp"]) + (5000 << 16)
    stamp = service.ask(f"/v1/hlc/default?after={later}")[1]
    assert stamp["stamp"] == str(later + 1)
    assert service.ask(f"/v1/hlc/default/decode?value={stamp['text']}")[1] == stamp
    health = service.ask("/health")[1]
    assert (health["status"], health["mode"], len(health["generators"])) == ("ok", "store", 4)
    assert service.ask("/health", token=None) == (200, {"status": "ok"})


def raw(service, request):
    with socket.create_connection(("127.0.0.1", service.port), timeout=30) as connection:
        connection.sendall(request)
        return int(connection.recv(100).split()[1])


def test_bad_requests_get_a_4xx_change_no_key_and_leave_memory_flat(service):
    def abuse():
        for status, path, options in [
            (401, "/metrics", {"token": None}),
            (401, "/api/segment/get/default", {"token": TOKEN[:-1]}),
            (404, "/api/segment/get/other", {}),
            (404, "/v1/snowflake/../../etc", {}),
            (405, "/v1/snowflake/default", {"method": "DELETE"}),
            (413, "/v1/snowflake/default", {"method": "POST", "body": "x" * 5000}),
            *[
                (400, f"/v1/segments/default?{query}", {})
                for query in ("count=10001", "count=-1", "cuont=2", "count=%ff")
            ],
            (400, "/v1/orders/default?business=100&region=0", {}),
            (400, f"/v1/hlc/default?after={2**63 - 1}", {}),
            (400, "/v1/orders/default/decode?value=%3Cb%3E", {}),
        ]:
            found, body = service.ask(path, **options)
            assert (found, set(body["error"])) == (
                status,
                {"code", "message", "retryable", "position", *FIGURES.get(path, [])},
            )
        assert raw(service, b"\x16\x03 nonsense\r\n\r\n") == 400
        assert raw(service, b"GET / HTTP/1.1\r\nA: " + b"a" * 50_000) == 431

    keys = tickmint("store", "show", "--store", "ids.db")
    for _ in range(50):
        abuse()
    before = service.resident_kb()
    for _ in range(500):
        abuse()
    assert service.resident_kb() < before + 2000
    assert tickmint("store", "show", "--store", "ids.db") == keys


def test_slow_clients_are_cut_off_and_connections_are_bounded(folder):
    with (
        Service(folder, "--worker", 1, "--max-connections", 2) as service,
        contextlib.ExitStack() as stack,
    ):

        def connect():
            return stack.enter_context(socket.create_connection(("127.0.0.1", service.port), 30))

        # One reply of this size fills the buffers, and so its connection is held up at once.
        deaf = stack.enter_context(socket.socket())
        deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        deaf.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 256)
        deaf.connect(("127.0.0.1", service.port))
        deaf.sendall(b"GET /v1/snowflake/default?count=10000 HTTP/1.1\r\n\r\n" * 200)
        assert deaf.recv(1)
        silent, waiting = connect(), connect()
        silent.sendall(b"GET /health HT")
        waiting.sendall(b"GET /health HTTP/1.1\r\n\r\n")
        waiting.settimeout(2)
        with pytest.raises(TimeoutError):
            waiting.recv(100)
        waiting.settimeout(30)
        assert b" 200 " in waiting.recv(100)
        # With `waiting` still open, there is room for this only if both were cut off.
        assert service.ask("/health")[0] == 200


def test_schemathesis_finds_no_fault(service):
    checks = "not_a_server_error,content_type_conformance,response_schema_conformance,ignored_auth"
    program, url = (
        Path(sys.executable).with_name("schemathesis"),
        f"http://127.0.0.1:{service.port}/openapi.json",
    )
    Path("schemathesis.toml").write_text('[parameters]\n"path.name" = "default"\n')
    output = run(
        program,
        "run",
        url,
        "-H",
        f"Authorization: Bearer {TOKEN}",
        "-c",
        checks,
        "-n",
        30,
        "--seed",
        1,
    )
    assert "Tested: 13" in output


@pytest.mark.parametrize(
    ("arguments", "text", "cause"),
    [
        (["--listen", "0.0.0.0:0"], "", "--allow-anonymous"),
        (["--token", "short"], "", "16 characters"),
        ([], "[segments.a]\naliases = ['b']", "no option 'aliases'"),
        (["--snowflake", "b"], "[snowflake.a]\naliases = ['b']", "snowflake.b stands twice"),
        ([], "lanes = 2", "no setting 'lanes'"),
        ([], "[segments.a]\nlanes = 2", "segments.a"),
        ([], 'store = "postgres://app:hunter2@127.0.0.1/app', "line 1"),
    ],
)
def test_bad_settings_stop_the_start(arguments, text, cause, folder):
    (folder / "settings.toml").write_text(text)
    message = tickmint(
        "serve", "--store", "ids.db", "--config", "settings.toml", *arguments, status=2
    )
    assert cause in message
    assert "hunter2" not in message


def test_what_one_generator_lacks_takes_neither_the_service_out_nor_the_store_over(folder):
    (folder / "settings.toml").write_text(
        "[segments.a]\nend = 2\n[orders.default]\nmax_combinations = 2"
    )
    with Service(folder, "--store", "ids.db", "--config", "settings.toml") as service:
        assert [service.ask("/api/segment/get/a")[0] for _ in range(2)] == [200, 409]
        assert service.ask("/health", token=None)[1]["status"] == "degraded"
        asked = [service.ask(f"/v1/orders/default?region=0&business={n}")[0] for n in (1, 2, 3, 1)]
        assert asked == [200, 200, 409, 200]
        health = service.ask("/health")[1]["generators"]["orders/default"]
        assert health["status"] == "degraded"
        assert [(each["field"], each["max"]) for each in health["findings"]] == [
            ("max_combinations", 2)
        ]
        counted = 'tickmint_failures_total{kind="orders",name="default",code="exhausted"} 1\n'
        assert counted in service.ask("/metrics")[1]


def test_settings_come_from_a_file_as_windows_saves_it(folder):
    text = (DIST.parent / "examples/deploy/tickmint.toml").read_text()
    (folder / "settings.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    with Service(folder, "--config", "settings.toml", TICKMINT_SEGMENTS="refund") as service:
        assert service.ask("/api/segment/get/payment") == (200, "1000000")
        assert [service.ask(f"/api/segment/get/{name}")[0] for name in ("refund", "default")] == [
            200,
            404,
        ]
        assert_distinct(
            [service.ask(f"/api/snowflake/get/{name}")[1] for name in ("user", "order") * 50]
        )
        assert len(service.ask("/health")[1]["workers"]) == 2


@pytest.mark.parametrize(
    ("offset_ms", "status", "code"),
    [(0, "ok", 200), (75, "degraded", 200), (-500, "down", 503), (None, "degraded", 200)],
)
def test_the_clock_is_compared_with_a_time_server(offset_ms, status, code, folder):
    with time_server(offset_ms) as ntp, Service(folder, "--worker", 1, "--ntp", ntp) as service:
        found, health = service.ask("/health")
    assert (found, health["status"]) == (code, status)
    assert health["clock_offset_ms"] == (
        None if offset_ms is None else pytest.approx(offset_ms, abs=24)
    )


def test_an_outage_degrades_and_is_logged_and_sigterm_drains(servers, folder):
    server = servers("postgres")
    with Proxy(server.port) as proxy, ThreadPoolExecutor() as threads:
        url = server.url(server.new_store(), port=proxy.port)
        (folder / "settings.toml").write_text("[segments.default]\ntimeout_ms = 3000")
        with Service(folder, "--store", url, "--config", "settings.toml") as service:
            proxy.mode = "black hole"
            service.ask("/v1/segments/default?count=900")
            assert eventually(lambda: service.ask("/health")[1]["reasons"])
            assert service.ask("/health", token=None)[0] == 200
            waiting = threads.submit(service.ask, "/v1/segments/default?count=5000")
            eventually(
                lambda: (
                    'tickmint_stock{kind="segments",name="default"} 0' in service.ask("/metrics")[1]
                )
            )
            assert service.ask("/health")[0] == 503
            service.process.terminate()
            assert (waiting.result()[0], waiting.result()[1]["error"]["code"]) == (
                503,
                "store_unavailable",
            )
            assert service.process.wait(20) == 0
    assert "warning Segments 'default': the store is failing" in (folder / "log").read_text()


def test_two_instances_that_are_killed_in_turn_under_load_never_repeat(servers, folder):
    server = servers("postgres")
    arguments = [
        "--store",
        server.url(server.new_store()),
        "--format",
        "{YYMMDD}{business:1}{region:1}{serial:9}",
    ]
    paths = [
        "/api/snowflake/get/default",
        "/v1/snowflake/default?count=50",
        "/api/segment/get/default",
    ]
    paths += ["/v1/segments/default?count=50", ORDERS + "&count=5"]
    values, stop = {"snowflake": [], "segment": [], "orders": []}, threading.Event()

    def load(service):
        while not stop.wait(0.005):
            with (
                contextlib.suppress(OSError, http.client.HTTPException),
                contextlib.closing(service.connect()) as connection,
            ):
                for path in paths * 20:
                    connection.request("GET", path)
                    reply = connection.getresponse()
                    body = json.loads(reply.read())
                    assert reply.status == 200, body
                    kind = next(kind for kind in values if kind in path)
                    values[kind] += [body] if isinstance(body, int) else map(int, *body.values())

    with (
        Service(folder / "a", *arguments) as a,
        Service(folder / "b", *arguments) as b,
        ThreadPoolExecutor() as threads,
    ):
        loads = [threads.submit(load, service) for service in (a, b) * 2]
        try:
            for service in (a, b) * 5:
                time.sleep(0.4)
                service.kill()
                service.start()
        finally:
            stop.set()
        for each in loads:
            each.result()
    for drawn in values.values():
        assert len(drawn) > 1000
        assert_distinct(drawn)
