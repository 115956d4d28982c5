"""Redis, Valkey and Sentinel."""

import redis

from .command import tickmint
from .process import BIN, CACHE, PASSWORD, QUOTED_PASSWORD, Server, free_port


class Redis(Server):
    program = BIN / "redis-server"
    writes = (b"HINCRBY",)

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
        with redis.Redis("127.0.0.1", self.port, database, PASSWORD, retry=None) as client:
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
