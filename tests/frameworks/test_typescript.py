"""The TypeScript examples on PostgreSQL: IDs reach the answer and the log as exact strings."""

import contextlib
import json
import os
import shutil
import subprocess
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from rig.process import eventually, free_port, run
from rig.sql import Sql

ROOT = Path(__file__).parents[2]
SHOP = ROOT / "build/shop-node"
ORDERS = """CREATE TABLE shop_order (
    id bigint PRIMARY KEY, number varchar(128) NOT NULL UNIQUE, customer varchar(100) NOT NULL,
    total_cents integer NOT NULL, created_at timestamptz NOT NULL)"""
PRISMA = 'import { runOrmBin } from "@prisma/orm-toolchain/cli"; await runOrmBin();'


@contextlib.contextmanager
def serving(project: Path, log: Path, **variables: str) -> Iterator[Callable[..., tuple[int, Any]]]:
    port = free_port()

    def ask(path: str, body: object = None) -> tuple[int, Any]:
        data = None if body is None else json.dumps(body).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", data, headers)
        try:
            with urllib.request.urlopen(request) as answer:
                return answer.status, json.load(answer)
        except urllib.error.HTTPError as error:
            with error:
                return error.code, json.load(error)

    command = ["node", "--import", "tsx", "server.ts"]
    env = {**os.environ, **variables, "PORT": str(port)}
    with log.open("w") as out, subprocess.Popen(command, cwd=project, env=env, stdout=out) as child:
        try:
            eventually(lambda: ask("/orders/x"))
            yield ask
        finally:
            child.kill()


def test_the_shop_on_drizzle(servers: Callable[[str], Sql], folder: Path) -> None:
    server = servers("postgres")
    name = server.new_store()
    server.sql("SET ROLE app", ORDERS, database=name)
    with serving(SHOP, folder / "log", DATABASE_URL=server.url(name)) as ask:
        status, order = ask("/orders", {"customer": "Ada", "total_cents": 1250})
        [(stored, number)] = server.sql("SELECT id, number FROM shop_order", database=name)
        assert (status, order["id"], order["number"]) == (201, str(stored), number)
        assert stored > 2**53
        assert ask(f"/orders/{number.lower().replace('-', '%20')}") == (200, order)
        assert ask(f"/orders/{number[:-1]}{(int(number[-1]) + 1) % 10}")[0] == 400
        assert ask("/orders", {"customer": "Ada"})[0] == 400
        server.sql("DELETE FROM shop_order", database=name)
        assert ask(f"/orders/{number}")[0] == 404
    assert json.loads((folder / "log").read_text())["id"] == str(stored)


def test_orders_on_prisma(servers: Callable[[str], Sql], folder: Path) -> None:
    server = servers("postgres")
    name = server.new_store()
    server.sql("SET ROLE app", "CREATE SCHEMA tickmint", database=name)
    # Node finds Prisma in the project, and Express and Tickmint in the folder above it.
    project = shutil.copytree(ROOT / "examples/node/prisma", folder / "project")
    (project / "node_modules").symlink_to(Path(__file__).parent / "migrators/node_modules")
    (folder / "node_modules").unlink()
    (folder / "node_modules").symlink_to(SHOP / "node_modules")
    for file in ("package.json", "tsconfig.json"):
        shutil.copy(SHOP / file, project)
    (project / "prisma.mjs").write_text(PRISMA)
    url = server.url(name)
    env = {**os.environ, "DATABASE_URL": url, "DO_NOT_TRACK": "1"}
    for command in ("contract emit", "db update"):
        run("node", "prisma.mjs", *command.split(), "--json", cwd=project, env=env)
    run(ROOT / "node_modules/.bin/tsc", "--project", project)
    store = f"{url}?schema=tickmint"
    with serving(project, folder / "log", DATABASE_URL=url, TICKMINT_STORE=store) as ask:
        status, order = ask("/orders", {"item": "tea"})
        [(stored,)] = server.sql('SELECT id FROM "Order"', database=name)
        assert (status, order["id"]) == (201, str(stored))
        assert ask(f"/orders/{stored}") == (200, order)
        assert [ask(f"/orders/{other}")[0] for other in (stored + 1, 2**63, "x")] == [404, 404, 400]
    assert json.loads((folder / "log").read_text())["id"] == str(stored)
