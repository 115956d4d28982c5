"""Runs the benchmarks and prints their tables: report.py [--write] [PART...].

Each part prints lines of cells with tabs between them. With --write, the tables and the chart go
to the docs.
"""

import gzip
import os
import re
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from tables import Row, chart, every_job, table, targets

ROOT = Path(__file__).parents[1]
RUST = [str(ROOT / "target/release/tickmint-bench")]
JAVA = [
    "java",
    "-cp",
    f"{ROOT}/build/bench-jvm/classes:{ROOT}/build/bench-jvm/dependency/*",
    "bench.Peers",
]
PYTHON = [sys.executable]
PARTS = {
    "rust": RUST,
    "python": [*PYTHON, "bench/python/peers.py"],
    "js": ["node", "bench/js/node.mjs"],
    "jvm": JAVA,
    "swift": ["scripts/swift.sh", "build/bench-swift/release/Bench"],
    "command": [*PYTHON, "bench/python/command.py", "dist/tickmint"],
    "stores": [*PYTHON, "-m", "rig", *PYTHON, "bench/python/stores.py", *RUST],
    "limits": [*RUST, "limits"],
}
IN_PYTHON = """import time; start = time.perf_counter(); import tickmint; %s
print((time.perf_counter() - start) * 1e3)"""
IN_NODE = """const start = performance.now();
new (require("tickmint").Snowflake)({ store: "ids.db" }).nextId();
console.log(performance.now() - start)"""
# Each prints the milliseconds that it took, without the start of its runtime.
COLD = {
    "`import tickmint`": [*PYTHON, "-c", IN_PYTHON % ""],
    "First ID from a new SQLite file, Rust": [*RUST, "cold"],
    "The same with the import, Python": [
        *PYTHON,
        "-c",
        IN_PYTHON % "tickmint.Snowflake(store='ids.db').next_id();",
    ],
    "The same, Node": ["node", "-e", IN_NODE],
    "The same, JVM": [*JAVA, "cold"],
}


def run(command: list[str], folder: Path = ROOT) -> str:
    with TemporaryDirectory() as state:
        paths = {"PYTHONPATH": f"{ROOT}/tests", "NODE_PATH": f"{ROOT}/bench/node_modules"}
        env = {**os.environ, **paths, "TICKMINT_STATE_DIR": state}
        return subprocess.check_output(command, cwd=folder, env=env, text=True)


def starts_and_sizes() -> Iterator[list[str]]:
    def cold(command: list[str]) -> float:
        with TemporaryDirectory() as folder:
            return float(run(command, Path(folder)))

    for what, command in COLD.items():
        yield [what, f"{statistics.median(cold(command) for _ in range(9)):.1f} ms"]
    dist = ROOT / "bench/node_modules/tickmint/bindings-node/dist"
    for what, name in (
        ("`tickmint/validate`", "esm/validate.js"),
        ("The wasm of Snowflake IDs and segments", "workerd/ids_bg.wasm"),
        ("The wasm of UUIDs", "workerd/uuid_bg.wasm"),
    ):
        yield [f"{what}, gzipped", f"{len(gzip.compress((dist / name).read_bytes())):,} bytes"]


def main() -> None:
    parts = [word for word in sys.argv[1:] if word != "--write"] or list(PARTS)
    lines = [line.split("\t") for part in parts for line in run(PARTS[part]).splitlines()]
    rows = [
        Row(a, b, float(c), d, float(e))
        for a, b, c, d, e in (cells for cells in lines if len(cells) == 5)
    ]
    limits = [cells[1:] for cells in lines if cells[0] == "limit"]
    sections = {
        "targets": targets(rows),
        "jobs": every_job(rows),
        "limits": table("What|Measured", [*limits, *starts_and_sizes()] if limits else []),
        "stores": table(
            "Store|Segment IDs|p99.99 (µs)|Snowflake IDs|p99.99 (µs)|Order numbers",
            [cells[1:] for cells in lines if cells[0] == "store"],
        ),
    }
    print(*sections.values(), sep="\n")
    if "--write" in sys.argv:
        page = ROOT / "docs/benchmarks.md"
        between = r"<!-- (\w+) -->.*?<!-- end -->"
        page.write_text(
            re.sub(
                between,
                lambda m: f"<!-- {m[1]} -->\n\n{sections[m[1]]}\n<!-- end -->",
                page.read_text(),
                flags=re.S,
            )
        )
        (ROOT / "docs/images/speed.svg").write_text(chart(rows))


main()
