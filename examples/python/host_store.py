"""A store of your own: one table in the application's database."""

import sqlite3
from contextlib import closing

import tickmint
from tickmint.testing import check_store


class TableStore:
    def __init__(self, path: str) -> None:
        self.path = path

    def reserve(self, key: str, floor: int, count: int, limit: int) -> int:
        # A connection of its own: were the application to roll this back, IDs would repeat.
        with closing(sqlite3.connect(self.path, timeout=30)) as db, db:
            db.execute("BEGIN IMMEDIATE")
            db.execute("CREATE TABLE IF NOT EXISTS marks (key TEXT PRIMARY KEY, mark INTEGER)")
            row = db.execute("SELECT mark FROM marks WHERE key = ?", (key,)).fetchone()
            mark: int = row[0] if row else 0
            start = max(mark, floor)
            if start <= limit - count:
                db.execute("REPLACE INTO marks VALUES (?, ?)", (key, start + count))
        return mark


store = TableStore("app.db")
check_store(store)
with tickmint.Snowflake(store=store) as ids:
    print(ids.next_id())
