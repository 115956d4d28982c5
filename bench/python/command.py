"""Times the service beside nginx, and the command: command.py PROGRAM."""

import re
import shlex
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

PROGRAM = Path(sys.argv[1]).resolve()
LINES = 5_000_000
NGINX = """daemon off; pid nginx.pid; worker_processes auto; events {}
http { access_log off; keepalive_requests 1000000000;
  server { listen 127.0.0.1:%d; location / { return 200 "501393811046429599"; } } }"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def request_ns(port: int) -> float:
    url = f"http://127.0.0.1:{port}/api/snowflake/get/default"
    report = subprocess.check_output(["wrk", "-t1", "-c64", "-d2s", url], text=True)
    assert "Non-2xx" not in report, report
    return 1e9 / float(re.findall(r"Requests/sec:\s+(\S+)", report)[0])


def service(folder: Path) -> None:
    ports = [free_port(), free_port()]
    (folder / "nginx.conf").write_text(NGINX % ports[1])
    programs: list[list[str | Path]] = [
        [PROGRAM, "serve", "--store", "ids.db", "--listen", f"127.0.0.1:{ports[0]}"],
        ["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "errors.log"],
    ]
    servers = [subprocess.Popen(each, cwd=folder, stdout=subprocess.DEVNULL) for each in programs]
    try:
        time.sleep(1)
        rounds = [[request_ns(port) for port in ports] for _ in range(5)]
    finally:
        for server in servers:
            server.terminate()
            server.wait()
    ours, peer = map(statistics.median, zip(*rounds, strict=True))
    print("HTTP", "one ID a request", ours, "nginx, fixed reply", peer, sep="\t")


def race(job: str, folder: Path, ours: str, floor: str) -> None:
    """Times two commands that each write or read `LINES` lines."""

    def run(command: str) -> float:
        start = time.perf_counter()
        quiet = subprocess.DEVNULL
        subprocess.run(shlex.split(command), cwd=folder, check=True, stdout=quiet, stderr=quiet)
        return (time.perf_counter() - start) * 1e9 / LINES

    rounds = [[run(f"{shlex.quote(str(PROGRAM))} {ours}"), run(floor)] for _ in range(5)]
    our_ns, ns = map(statistics.median, zip(*rounds, strict=True))
    print("Command", job, our_ns, f"floor: {floor.split()[0]}", ns, sep="\t")


def commands(folder: Path) -> None:
    issue = [str(PROGRAM), "next", "--kind", "orders", "--store", "ids.db", "-n", str(LINES // 10)]
    fields = [["--field", f"business={n * 7}", "--field", f"region={n}"] for n in range(10)]
    numbers = b"".join(subprocess.check_output(issue + each, cwd=folder) for each in fields)
    table = b"number,cents\r\n" + numbers.replace(b"\n", b",1999\r\n")
    (folder / "lines").write_bytes(numbers)
    (folder / "table").write_bytes(table)
    race("check, a line", folder, "check lines", "cut -c1-19 lines")
    race("check, a row of CSV", folder, "check table --column number", "cut -d, -f1 table")
    seq = f"seq {10**17} {10**17 + LINES}"
    race("next, an ID", folder, f"next -n {LINES} --store ids.db -o lanes=16", seq)


with TemporaryDirectory() as name:
    service(Path(name))
    commands(Path(name))
