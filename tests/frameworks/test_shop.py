"""Takes examples/shop through docs/shop.md on PostgreSQL, and then runs its three services."""

import contextlib
import json
import os
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, timedelta
from pathlib import Path
from urllib.parse import quote

import pytest
import tickmint
from rig.expect import assert_distinct
from rig.process import PASSWORD, eventually, free_port, run
from rig.web import request

ROOT = Path(__file__).parents[2]
SHOP = ROOT / "examples/shop"
GUIDE = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/shop.md").read_text(), re.M | re.S)
MIGRATIONS = sorted((SHOP / "django/shop/migrations").glob("0*.py"))
FORMAT = tickmint.OrderFormat("SO-{YYMMDD}-{shop:2}{serial:6}{luhn}")
OLD_ORDERS = 100_000
# A year of orders, not in the order of their keys, and with each time shared by two.
SEED = f"""
INSERT INTO shop_tag (name) VALUES ('gift');
INSERT INTO shop_order (customer, total_cents, created_at)
SELECT 'seed', n, now() - interval '2 hours' - (n * 7919 % 50000) * interval '630.7203 seconds'
FROM generate_series(1, {OLD_ORDERS}) n;
INSERT INTO shop_line (order_id, item) SELECT id, id::text FROM shop_order;
INSERT INTO shop_order_tags (order_id, tag_id) SELECT id, 1 FROM shop_order WHERE id % 10 = 0;
ANALYZE
"""


def release(folder, step):
    """The shop as it is after a step of the guide, where 0 is the shop before Tickmint."""
    target = shutil.copytree(SHOP / "django", folder / f"step{step}")
    for later in MIGRATIONS[step + 1 :]:
        (target / "shop/migrations" / later.name).unlink()
    first, *changed = [block for block in GUIDE if "class Order(" in block]
    order = [first, changed[0], changed[1], changed[1], changed[2]][step]
    order = order.replace("    ...\n", first.split("\n", 1)[1])
    models = (target / "shop/models.py").read_text()
    head, rest = models.split("class Order(")
    line = rest[rest.index("class Line(") : rest.index("class InvoiceCounter(")]
    (target / "shop/models.py").write_text(head + order + line)
    (target / "shop/views.py").write_text("urlpatterns = []")
    return target


def deploy(project):
    run(sys.executable, project / "manage.py", "makemigrations", "--check")
    run(sys.executable, project / "manage.py", "migrate")


@contextlib.contextmanager
def writing(project, name, placed):
    """Runs a process of that release, and gives a function that waits for it to place an order."""
    log = project / f"{name}.log"
    environment = {
        **os.environ,
        "PYTHONPATH": str(project),
        "DJANGO_SETTINGS_MODULE": "shop.settings",
    }
    command = [sys.executable, Path(__file__).with_name("shop_writer.py"), name]
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=output) as writer,
    ):

        def go_on():
            size = log.stat().st_size
            eventually(lambda: log.stat().st_size > size or writer.poll() is not None)
            assert writer.poll() is None, f"an insert of the process '{name}' failed"

        go_on()
        yield go_on
    assert writer.returncode == 0
    placed[name] = [int(key) for key in log.read_text().split()]


@pytest.fixture
def sql(folder, servers, monkeypatch):
    server = servers("postgres")
    name = server.new_store()
    monkeypatch.setenv("DATABASE_URL", server.url(name))
    monkeypatch.setenv("SPRING_DATASOURCE_URL", f"jdbc:postgresql://127.0.0.1:{server.port}/{name}")
    monkeypatch.setenv("SPRING_DATASOURCE_USERNAME", "app")
    monkeypatch.setenv("SPRING_DATASOURCE_PASSWORD", PASSWORD)
    return lambda text: server.sql(text, database=name)


def test_the_guide_shows_the_shops_own_migrations():
    shown = [block for block in GUIDE if "class Migration(" in block]
    assert shown == [path.read_text() for path in MIGRATIONS[1:5]]


@pytest.mark.timeout(900)
def test_a_full_shop_moves_while_an_old_and_a_new_process_insert(folder, sql):
    steps, placed = [release(folder, step) for step in range(5)], {}
    deploy(steps[0])
    sql(SEED)
    with contextlib.ExitStack() as new_release:
        with writing(steps[0], "old", placed) as old_goes_on:
            for step in steps[1:3]:
                deploy(step)
                old_goes_on()
            new_goes_on = new_release.enter_context(writing(steps[2], "new", placed))
            deploy(steps[3])
            old_goes_on()
        for step in steps[4], SHOP / "django":
            deploy(step)
            new_goes_on()

    rows = sql("SELECT id, old_id, number, created_at, customer, total_cents FROM shop_order")
    assert len(rows) == OLD_ORDERS + len(placed["old"]) + len(placed["new"])
    assert_distinct([row[0] for row in rows] + [row[2] for row in rows])
    assert sorted(row[1] for row in rows if row[4] == "old") == placed["old"]
    assert sorted(row[0] for row in rows if row[4] == "new") == placed["new"]
    layout = tickmint.Layout.preset("default")
    for key, old_key, number, created_at, customer, total in rows:
        assert (old_key is None) == (customer == "new")
        if customer != "new":
            assert (
                timedelta(0) <= created_at - layout.decode(key).datetime < timedelta(milliseconds=1)
            )
            assert FORMAT.parse(number).period.date() == created_at.astimezone(UTC).date()
            assert customer == "old" or old_key == total
    assert sql("""
        SELECT count(*) FROM shop_line JOIN shop_order ON shop_order.id = order_id
        WHERE item IN (old_id::text, customer)
    """) == [(len(rows),)]
    assert sql("""
        SELECT count(*) FROM shop_order_tags JOIN shop_order ON shop_order.id = order_id
        WHERE old_id % 10 = 0 OR customer <> 'seed'
    """) == [(len(rows) - OLD_ORDERS * 9 // 10,)]


@contextlib.contextmanager
def services():
    """Gives the ports of the Django, Spring and Node services."""
    ports = [free_port() for _ in range(3)]
    commands = [
        [sys.executable, SHOP / "django/manage.py", "runserver", "--noreload", str(ports[0])],
        [
            "java",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-jar",
            ROOT / "build/shop-spring.jar",
        ],
        ["node", "--import", "tsx", "server.ts"],
    ]
    with contextlib.ExitStack() as stack:
        for command, port in zip(commands, ports, strict=True):
            process = subprocess.Popen(
                command, env={**os.environ, "PORT": str(port)}, cwd=ROOT / "build/shop-node"
            )
            stack.enter_context(process)
            stack.callback(process.kill)
        for port in ports:
            eventually(
                lambda port=port: socket.create_connection(("127.0.0.1", port)).close() is None, 240
            )
        yield ports


@pytest.mark.timeout(900)
def test_three_languages_write_one_table(sql):
    deploy(SHOP / "django")
    body = json.dumps({"customer": "Ada", "total_cents": 1250})
    with services() as ports, ThreadPoolExecutor(6) as threads:
        answers = list(
            threads.map(lambda port: request(port, "POST", "/orders", body), ports * 100)
        )
        assert {status for status, _ in answers} == {201}
        orders = [order for _, order in answers]
        for order in orders[:3]:
            typed = quote(order["number"].lower().replace("-", " "))
            assert [request(port, "GET", f"/orders/{typed}") for port in ports] == [
                (200, order)
            ] * 3
        assert [request(port, "GET", f"/orders/{typed}1")[0] for port in ports] == [400] * 3
        path = f"/orders/{orders[0]['number']}/invoice"
        invoices = list(threads.map(lambda port: request(port, "POST", path)[1], ports[:2] * 20))
    stored = sql("SELECT id::text, number FROM shop_order")
    assert sorted(stored) == sorted((order["id"], order["number"]) for order in orders)
    assert_distinct([each[name] for each in orders + invoices for name in ("id", "number")])
    assert sorted(int(invoice["number"][-6:]) for invoice in invoices) == list(range(1, 41))
