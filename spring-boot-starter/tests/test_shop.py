"""The shop's Spring service as a fat jar on real servers, beside Python on the same database."""

import contextlib
import json
import os
import re
import subprocess
import urllib.error
import urllib.parse
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import tickmint
from rig.process import PASSWORD, eventually, free_port, run

ROOT = Path(__file__).parents[2]
JARS = {"boot3": ROOT / "build/shop-spring-boot3.jar", "boot4": ROOT / "build/shop-spring.jar"}
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
FORMAT = "SO-{YYMMDD}-{shop:2}{serial:6}{luhn}"
TABLES = [
    "shop_order (id bigint PRIMARY KEY, number varchar(128) NOT NULL UNIQUE, old_id bigint UNIQUE,"
    " customer varchar(100) NOT NULL, total_cents integer NOT NULL, created_at TIME NOT NULL)",
    "shop_invoice (id bigint PRIMARY KEY, number varchar(128) NOT NULL UNIQUE,"
    " order_id bigint NOT NULL REFERENCES shop_order (id))",
    "invoice_counter (first_number varchar(128) PRIMARY KEY, last_serial bigint NOT NULL)",
]
SPRING = r"spring-(boot-(autoconfigure-)?\d|aop|beans|context|core|expression|jcl)"
BOOT = f"/(tickmint|kotlin|jspecify|commons-logging|{SPRING})"
WEB = r"jackson|tomcat|micrometer-(commons|obs)|spring-(boot-)?(web|http|servlet)"
# Each with the libraries that it runs on.
PROGRAMS = {"Bare.java": BOOT, "Web.java": f"{BOOT}|/(spring-boot-)?({WEB})|/jakarta.annotation"}
CLEAN = {name: value for name, value in os.environ.items() if not name.startswith("TICKMINT_")}


def new_shop(server):
    name = server.new_store()
    is_postgres = server.scheme == "postgres"
    time = "timestamptz" if is_postgres else "datetime(6)"
    tables = [f"CREATE TABLE {table}".replace("TIME", time) for table in TABLES]
    server.sql(*["SET ROLE app"] * is_postgres, *tables, database=name)
    return name


@contextlib.contextmanager
def service(jar, url, log):
    """Gives a function that sends a request, and returns the status and the JSON."""
    port = free_port()

    def ask(path, body=None):
        request = urllib.request.Request(
            f"http://127.0.0.1:{port}{urllib.parse.quote(path)}",
            None if body is None else json.dumps(body).encode(),
            {"Content-Type": "application/json"},
        )
        try:
            with urllib.request.urlopen(request) as response:
                return response.status, json.load(response)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)

    login = {"URL": url, "USERNAME": "app", "PASSWORD": PASSWORD}
    environment = {f"SPRING_DATASOURCE_{name}": value for name, value in login.items()}
    with log.open("w") as output:
        process = subprocess.Popen(
            [*JAVA, "-jar", jar],
            env={**CLEAN, **environment, "PORT": str(port), "TICKMINT_TIMEOUT": "60s"},
            stdout=output,
            stderr=output,
        )
    try:
        eventually(lambda: process.poll() is not None or ask("/actuator/health")[0] == 200, 240)
        assert process.poll() is None, log.read_text()
        yield ask
    finally:
        process.kill()
        process.wait()


def test_the_service_has_no_tickmint_code_but_annotations():
    source = "".join(file.read_text() for file in ROOT.glob("examples/shop/spring/src/**/*.java"))
    names = re.findall(r"dev\.tickmint\.(?:\w+\.)*(\w+)", source)
    code = re.sub(r"import .*", "", source)
    assert names
    for name in names:
        assert code.count(name) == code.count(f"@{name}") > 0


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("kind", "boot"), [("postgres", "boot4"), ("mysql", "boot4"), ("postgres", "boot3")]
)
def test_the_service_and_python_share_a_database(kind, boot, request, jdbc_url, tmp_path):
    server = request.getfixturevalue(kind)
    name = new_shop(server)
    ids = tickmint.Snowflake(store=server.url(name), timeout_ms=60_000)
    numbers = tickmint.OrderNumbers(store=server.url(name), format=FORMAT, timeout_ms=60_000)

    def place(_=None):
        status, order = ask("/orders", {"customer": "Ada", "total_cents": 1250})
        assert status == 201, order
        return order, ids.next_id(), numbers.next_number(shop=1)

    first = ids.next_id(), numbers.next_number(shop=1)
    with service(JARS[boot], jdbc_url(server, name), tmp_path / "log") as ask:
        with ThreadPoolExecutor(16) as threads:
            orders, own_ids, own_numbers = zip(*threads.map(place, range(200)), strict=True)

        order = orders[0]
        assert list(map(type, (order["id"], order["total_cents"]))) == [str, int]
        typed = order["number"].lower().replace("-", " ")
        assert ask(f"/orders/{typed}") == (200, order)
        assert ask(f"/orders/{first[1]}")[0] == 404
        assert ask(f"/orders/{typed[:-1]}{(int(typed[-1]) + 1) % 10}")[0] == 400

        with ThreadPoolExecutor(8) as threads:
            paths = [f"/orders/{order['number']}/invoice" for order in orders[:40]]
            invoices = list(threads.map(ask, paths, [{}] * 40))
        assert sorted(int(body["number"][-6:]) for _, body in invoices) == list(range(1, 41))

        def figure(meter):
            return ask(f"/actuator/metrics/tickmint.{meter}")[1]["measurements"][0]["value"]

        assert (figure("issued"), figure("seams"), figure("health")) == (440, 0, 0)
        assert figure("last.seam.timestamp.seconds") == 0

    rows = server.sql("SELECT id, number FROM shop_order", database=name)
    assert sorted(rows) == sorted((int(order["id"]), order["number"]) for order in orders)
    assert len({first[0], *own_ids, *(row[0] for row in rows)}) == 401
    assert len({first[1], *own_numbers, *(row[1] for row in rows)}) == 401
    assert all(first[0] >> 22 <= row[0] >> 22 <= (ids.next_id() >> 22) + 1000 for row in rows)
    later = tickmint.Snowflake(store=server.url(name), timeout_ms=60_000)
    later.next_id()
    assert [each.health().last_seam_ms for each in (ids, numbers, later)] == [None] * 3
    assert PASSWORD not in (tmp_path / "log").read_text()


@pytest.mark.parametrize("boot", JARS)
@pytest.mark.parametrize("program", PROGRAMS)
def test_each_integration_is_optional(program, boot, tmp_path):
    with zipfile.ZipFile(JARS[boot]) as jar:
        libraries = [name for name in jar.namelist() if re.search(PROGRAMS[program], name)]
        jar.extractall(tmp_path, libraries)
    source = Path(__file__).parent / program
    output = run(*JAVA, "-cp", tmp_path / "BOOT-INF/lib/*", source, env=CLEAN, cwd=tmp_path)
    assert '{"id":"1"}' in output.splitlines()
