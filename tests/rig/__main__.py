"""Runs a command once for each kind of store, with its name and the URL of an empty one added."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .redis import Redis
from .sql import Mariadb, Mysql, Pgbouncer, Postgres
from .zookeeper import Zookeeper

with TemporaryDirectory() as folder:
    subprocess.run([*sys.argv[1:], "SQLite", Path(folder, "ids.db")], check=True)
    for kind in Postgres, Pgbouncer, Mysql, Mariadb, Redis, Zookeeper:
        with kind(Path(folder, kind.__name__)) as server:
            subprocess.run(
                [*sys.argv[1:], kind.__name__, server.url(server.new_store())], check=True
            )
