"""Removes one safety rule at a time from a copy of the source, and expects a test to fail."""

import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
COPY = ROOT / "build" / "mutants"
SIMULATION = ["-p", "tickmint-core", "--test", "simulation"]
LOOM = ["-p", "tickmint", "--test", "loom"]

# The rule, its file, its code, and what replaces that.
MUTANTS = [
    (
        "a loan's number guards its terms",
        "native/src/driver/loan.rs",
        "(self.state.load(Relaxed) | LEFT).wrapping_add(1)",
        "0",
    ),
    (
        "opening a loan publishes its terms",
        "native/src/driver/loan.rs",
        "run.count, Release",
        "run.count, Relaxed",
    ),
    (
        "a hand is dropped once the loan has changed",
        "native/src/driver/loan.rs",
        "hand.state.load(Relaxed) != state",
        "false",
    ),
    (
        "a hand is dropped once the clock has moved",
        "native/src/driver/loan.rs",
        "hand.reading.load(Relaxed) != reading",
        "false",
    ),
    (
        "only one thread has the hand",
        "native/src/driver/loan.rs",
        "self.holder.load(Relaxed) != thread",
        "false",
    ),
    (
        "IDs come only from granted ticks",
        "core/src/snowflake/spans.rs",
        "g.ticks.contains(&tick)",
        "g.ticks.start <= tick",
    ),
    (
        "lanes fill in rising order",
        "core/src/snowflake/spans.rs",
        "w > last.worker",
        "w != last.worker",
    ),
    (
        "a span starts past the shared cursor",
        "core/src/snowflake/spans.rs",
        "seen.max(own_end)",
        "own_end",
    ),
    (
        "a grant starts at the old mark",
        "core/src/refill.rs",
        "reservation.grant(old)",
        "reservation.grant(*known)",
    ),
    ("only an open ticket grants", "core/src/refill.rs", "open.ticket == ticket", "true"),
    (
        "a ticket that is overdue is closed",
        "core/src/refill.rs",
        "open.sent_ms + open.timeout_ms)",
        "open.sent_ms + u64::MAX / 2)",
    ),
    ("lent values count as issued", "core/src/generator.rs", "self.issuer.settle(used);", ""),
    ("a stamp exceeds the last one", "core/src/hlc.rs", ".max(self.next)\n", "\n"),
    ("a stamp lies within its grant", "core/src/hlc.rs", ".max(self.granted.start);", ";"),
]


def cargo(*arguments: str) -> "subprocess.CompletedProcess[str]":
    command = ["cargo", "test", "--quiet", *arguments]
    return subprocess.run(command, cwd=COPY, capture_output=True, text=True, timeout=900)


def main() -> None:
    for folder in ("core", "native", "conformance", "examples"):
        shutil.rmtree(COPY / folder, ignore_errors=True)
        shutil.copytree(ROOT / folder, COPY / folder, copy_function=shutil.copy)
    shutil.copy(ROOT / "Cargo.lock", COPY)
    lines = (ROOT / "Cargo.toml").read_text().splitlines()
    members = 'members = ["core", "native"]'
    (COPY / "Cargo.toml").write_text(
        "\n".join(members if line.startswith("members") else line for line in lines)
    )
    for rule, name, code, replacement in MUTANTS:
        path, test = (
            COPY / name,
            SIMULATION if name.startswith("core") else [*LOOM, "--no-default-features"],
        )
        if "hand" in rule:
            # With every thread in the hand, the other tests have too many interleavings to finish.
            test = [*test, "a_hand_is_dropped"]
        source = path.read_text()
        if source.count(code) != 1:
            sys.exit(f"{name} must hold {code!r} exactly once")
        path.write_text(source.replace(code, replacement))
        result = cargo(*test)
        path.write_text(source)
        if "running " not in result.stdout or result.returncode == 0:
            sys.exit(f"No test failed without the rule that {rule}.\n{result.stderr}")
        print(f"caught: {rule}", flush=True)


main()
