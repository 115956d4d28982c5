"""Times the service beside nginx, and `tickmint check`: command.py PROGRAM."""

import re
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
    commands: list[list[str | Path]] = [
        [PROGRAM, "serve", "--store", "ids.db", "--listen", f"127.0.0.1:{ports[0]}"],
        ["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "errors.log"],
    ]
    servers = [subprocess.Popen(each, cwd=folder, stdout=subprocess.DEVNULL) for each in commands]
    try:
        time.sleep(1)
        rounds = [[request_ns(port) for port in ports] for _ in range(5)]
    finally:
        for server in servers:
            server.terminate()
            server.wait()
    ours, peer = map(statistics.median, zip(*rounds, strict=True))
    print(f"| HTTP | one ID | {ours:.0f} | nginx, fixed reply | {peer:.0f} | {peer / ours:.2f} |")


def check(folder: Path) -> None:
    issue = [str(PROGRAM), "next", "--kind", "orders", "--store", "ids.db", "-n", str(LINES // 10)]
    fields = [["--field", f"business={n * 7}", "--field", f"region={n}"] for n in range(10)]
    numbers = b"".join(subprocess.check_output(issue + each, cwd=folder) for each in fields)
    table = b"number,cents\r\n" + numbers.replace(b"\n", b",1999\r\n")
    for job, data, arguments in ("lines", numbers, []), ("CSV", table, ["--column", "number"]):
        (folder / "input").write_bytes(data)
        times = []
        for _ in range(5):
            start = time.perf_counter()
            subprocess.run(
                [PROGRAM, "check", folder / "input", *arguments], check=True, capture_output=True
            )
            times.append(time.perf_counter() - start)
        print(
            f"tickmint check, {job}: {LINES / statistics.median(times) / 1e6:.1f} million a second"
        )


with TemporaryDirectory() as name:
    service(Path(name))
    check(Path(name))
