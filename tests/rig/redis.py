"""Redis, Valkey and Sentinel."""

import json

import redis

from .command import tickmint
from .process import BIN, CACHE, PASSWORD, QUOTED_PASSWORD, Server, eventually, free_port

HASH = "tickmint:marks"


class Redis(Server):
    program = BIN / "redis-server"
    writes = (b"HINCRBY",)
    stored = "appendonlydir"
    password = PASSWORD

    def __init__(self, folder, *options):
        super().__init__(folder)
        self.tls_port, self.options = free_port(), options
        self.names = iter(range(1, 64))

    def command(self):
        settings = (
            f"--bind 127.0.0.1 --port {self.port} --tls-port {self.tls_port} --databases 64 "
            "--tls-cert-file server.pem --tls-key-file server.key --tls-auth-clients no "
            "--appendonly yes --appendfsync always "
            f"--requirepass {PASSWORD} --masterauth {PASSWORD}"
        )
        return [self.program, *settings.split(), *self.options]

    def call(self, *command, database=0):
        with redis.Redis("127.0.0.1", self.port, database, self.password, retry=None) as client:
            return client.execute_command(*command)

    def ready(self):
        return self.call("PING")

    def url(self, name, host="127.0.0.1", port=None, password=QUOTED_PASSWORD):
        return f"redis://:{password}@{host}:{port or self.port}/{name}"

    def tls_url(self, name, host="localhost", authority="ca.pem"):
        url = self.url(name, host, self.tls_port).replace("redis", "rediss", 1)
        return f"{url}?ssl_ca_certs={self.folder / authority}"

    def new_store(self):
        name = super().new_store()
        tickmint("store", "init", "--store", self.url(name))
        return name

    def marks(self, name):
        fields = self.call("HGETALL", HASH, database=name)
        return {key.decode(): int(mark) for key, mark in fields.items() if mark.isdigit()}

    def drop(self, name):
        assert self.call("DEL", HASH, database=name) == 1

    def dump(self, name):
        return json.dumps(self.marks(name), indent=2, sort_keys=True) + "\n"

    def load(self, name, dump):
        self.call("FLUSHDB", database=name)
        for key, mark in json.loads(dump).items():
            self.call("HSET", HASH, key, mark, database=name)

    def replica(self, folder):
        return type(self)(folder)

    def fall_behind(self, primary):
        primary.call("CONFIG", "SET", "repl-diskless-sync-delay", 0)
        self.call("REPLICAOF", "127.0.0.1", primary.port)
        eventually(lambda: self.call("INFO")["master_link_status"] == "up")
        # It stays a replica, of an address at which nothing listens.
        self.call("REPLICAOF", "127.0.0.1", free_port())
        eventually(lambda: primary.call("INFO")["connected_slaves"] == 0)
        pending = "aof_rewrite_in_progress", "aof_rewrite_scheduled"
        eventually(lambda: not any(map(self.call("INFO").get, pending)))

    def promote(self):
        self.call("REPLICAOF", "NO", "ONE")


class DefaultRedis(Redis):
    """With no setting but its address and room for each test, and so with no log or password."""

    stored = "dump.rdb"
    password = None

    def command(self):
        return [self.program, "--bind", "127.0.0.1", "--port", self.port, "--databases", 64]

    def url(self, name, port=None):
        return f"redis://127.0.0.1:{port or self.port}/{name}"

    def hot_copy(self, target):
        eventually(lambda: self.call("SAVE"))
        super().hot_copy(target)


class Valkey(Redis):
    program = CACHE / "valkey/bin/valkey-server"


class Sentinel(Server):
    def __init__(self, folder, primary):
        super().__init__(folder)
        (self.folder / "sentinel.conf").write_text(
            f"bind 127.0.0.1\nport {self.port}\nsentinel monitor main 127.0.0.1 {primary.port} 1\n"
            f"sentinel auth-pass main {PASSWORD}\nsentinel down-after-milliseconds main 500\n"
            "sentinel failover-timeout main 3000\n"
        )

    def command(self):
        return [BIN / "redis-sentinel", "sentinel.conf"]

    def ready(self):
        with redis.Redis("127.0.0.1", self.port, retry=None) as client:
            return any(not replica["is_disconnected"] for replica in client.sentinel_slaves("main"))
