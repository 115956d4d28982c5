"""`tickmint serve`, alone and as a pair before a store, and a time server."""

import contextlib
import http.client
import itertools
import json
import os
import socket
import struct
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .command import DIST
from .process import Server

TOKEN = "a-token-of-some-length"


class Service(Server):
    has_tls = False

    def __init__(self, folder, *arguments, **environment):
        super().__init__(folder)
        self.arguments, self.environment = arguments, environment

    def command(self):
        variables = [f"{name}={value}" for name, value in self.environment.items()]
        return [
            "env",
            *variables,
            DIST / "tickmint",
            "serve",
            *self.arguments,
            "--listen",
            f"127.0.0.1:{self.port}",
        ]

    def ready(self):
        return self.ask("/health")

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)

    def ask(self, path, method="GET", token=TOKEN, body=None, headers=()):
        """The status, and the body as JSON or text."""
        with contextlib.closing(self.connect()) as connection:
            own = {"Authorization": f"Bearer {token}"} if token else {}
            connection.request(method, path, body, own | dict(headers))
            reply = connection.getresponse()
            text = reply.read().decode()
            assert reply.headers["Cache-Control"] == "no-store"
            return reply.status, json.loads(text) if "json" in reply.headers[
                "Content-Type"
            ] else text

    def url(self, token=TOKEN):
        """The service as a store."""
        return f"http://:{token}@127.0.0.1:{self.port}"

    def resident_kb(self):
        pages = Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]
        return int(pages) * os.sysconf("SC_PAGESIZE") // 1024


class Pair(contextlib.ExitStack):
    """Two instances that serve as one store."""

    def __init__(self, folder, store, *arguments):
        super().__init__()
        arguments = ("--store", store, "--store-only", *arguments)
        self.instances = [Service(folder / each, *arguments, TICKMINT_TOKEN=TOKEN) for each in "ab"]
        self.url = f"{self.instances[0].url()},127.0.0.1:{self.instances[1].port}"
        self.kills = 0

    def __enter__(self):
        with contextlib.ExitStack() as undo:
            undo.push(self)
            for instance in self.instances:
                self.enter_context(instance)
            undo.pop_all()
        return self

    @contextlib.contextmanager
    def killed_in_turn(self):
        """`kill -9` of one instance after the other. A client stays with the one that answers, so
        each kill hits the instance that the clients have just moved to."""

        def kill():
            for instance in itertools.cycle(self.instances):
                instance.kill()
                self.kills += 1
                time.sleep(0.1)
                instance.start()
                if stop.wait(0.4):
                    return

        stop = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            killing = thread.submit(kill)
            try:
                yield
            finally:
                stop.set()
            killing.result()


#: A kind of server with this ending is reached through a `Pair`.
SERVED = "+service"


@contextlib.contextmanager
def front(kind, url, folder, *arguments):
    """Gives the URL at which clients reach the store at `url`. A pair is killed again and again."""
    if not kind.endswith(SERVED):
        yield url
        return
    with Pair(folder, url, *arguments) as pair, pair.killed_in_turn():
        yield pair.url
    assert pair.kills > 1


@contextlib.contextmanager
def time_server(offset_ms):
    """Gives its address. With no offset, it is silent."""

    def answer():
        with contextlib.suppress(OSError):
            while True:
                request, client = server.recvfrom(48)
                if offset_ms is not None and request:
                    now = struct.pack(
                        ">Q", int((time.time() + offset_ms / 1000 + 2_208_988_800) * 2**32)
                    )
                    server.sendto(
                        bytes([0x24, 1, 0, 0]) + bytes(8) + b"TEST" + now + request[40:] + now * 2,
                        client,
                    )

    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        threading.Thread(target=answer, daemon=True).start()
        yield f"127.0.0.1:{server.getsockname()[1]}"
