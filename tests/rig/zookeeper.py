"""ZooKeeper, alone or as an ensemble that can be split."""

import contextlib
import itertools
import socket

from .process import QUOTED_PASSWORD, Server, eventually, free_port
from .proxy import Proxy

JARS = ["zookeeper", "netty-codec", "netty-resolver", "netty-transport-native-unix-common"]


class Zookeeper(Server):
    writes = (b"\0\0\0\5\0\0\0",)  # The code of setData, and the start of a path's length.

    def __init__(self, folder):
        super().__init__(folder)
        self.tls_port, self.peers = free_port(), []
        pems = [(self.folder / name).read_text() for name in ("server.key", "server.pem")]
        (self.folder / "keystore.pem").write_text("".join(pems))

    def command(self):
        settings = [
            *("tickTime=500", "initLimit=10", "syncLimit=4", "maxSessionTimeout=40000"),
            *(
                f"dataDir={self.folder}",
                "preAllocSize=1024",
                "maxClientCnxns=0",
                "admin.enableServer=false",
            ),
            *(f"clientPort={self.port}", "clientPortAddress=127.0.0.1"),
            *(f"secureClientPort={self.tls_port}", "secureClientPortAddress=127.0.0.1"),
            "serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory",
            *("ssl.keyStore.location=keystore.pem", "ssl.clientAuth=none", *self.peers),
        ]
        (self.folder / "zoo.cfg").write_text("\n".join(settings))
        java = "java -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData"
        jars = ":".join(f"/usr/share/java/{name}.jar" for name in JARS)
        return [
            *java.split(),
            "-cp",
            jars,
            "org.apache.zookeeper.server.quorum.QuorumPeerMain",
            "zoo.cfg",
        ]

    def status(self):
        with socket.create_connection(("127.0.0.1", self.port), timeout=5) as connection:
            connection.sendall(b"srvr")
            return connection.makefile().read()

    def ready(self):
        # A member of an ensemble serves only once the others are up.
        return ("" if self.peers else "Mode:") in self.status()

    def url(self, name, host="127.0.0.1", port=None, password=QUOTED_PASSWORD):
        return f"zk://app:{password}@{host}:{port or self.port}/apps/{name}"

    def tls_url(self, name, host="localhost", authority="ca.pem"):
        url = self.url(name, host, self.tls_port).replace("zk", "zks", 1)
        return f"{url}?sslrootcert={self.folder / authority}"


class Ensemble(contextlib.ExitStack):
    """Three nodes, each of which reaches the others through proxies of its own."""

    def __init__(self, folder):
        super().__init__()
        self.nodes = [Zookeeper(folder / f"node{index}") for index in range(3)]
        own = [(free_port(), free_port()) for _ in self.nodes]
        pairs = list(itertools.permutations(range(3), 2))
        self.links = {
            (a, b): [self.enter_context(Proxy(port)) for port in own[b]] for a, b in pairs
        }
        for a, b in pairs:
            # A node tells its peers where to call it back for elections.
            ports = own[a][1], self.links[b, a][1].port
            self.links[a, b][1].rewrite = tuple(b":%d" % port for port in ports)
        for a, node in enumerate(self.nodes):
            (node.folder / "myid").write_text(str(a + 1))
            for b in range(3):
                quorum, election = own[a] if a == b else (link.port for link in self.links[a, b])
                node.peers.append(f"server.{b + 1}=127.0.0.1:{quorum}:{election}")

    def __enter__(self):
        with contextlib.ExitStack() as undo:
            undo.push(self)
            for node in self.nodes:
                self.enter_context(node)
            self.leader()
            undo.pop_all()
        return self

    def leader(self):
        eventually(lambda: all("Mode:" in node.status() for node in self.nodes))
        return next(index for index, node in enumerate(self.nodes) if "leader" in node.status())

    @contextlib.contextmanager
    def isolating(self, index):
        links = [link for pair, both in self.links.items() if index in pair for link in both]
        for link in links:
            link.mode = "black hole"
        yield
        for link in links:
            link.mode = "pass"
            link.cut()
