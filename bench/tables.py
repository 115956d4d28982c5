"""Timings as Markdown tables and as a chart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

# Interface, job, the peers of which the fastest counts (none: all), and the ratio that we aim for.
TARGETS: list[tuple[str, str, list[str], float]] = [
    ("Rust", "ID, burst", ["rs-snowflake", "snowflaked", "snowflake_me", "snowid"], 3),
    ("Rust", "ID, burst", ["ferroid"], 0.55),
    (
        "Rust",
        "ID, sustained, 16 lanes",
        ["rs-snowflake", "snowflaked", "snowflake_me", "ferroid"],
        10,
    ),
    ("Rust", "HLC now", [], 3),
    ("Rust", "HLC update", [], 3),
    ("Rust", "Luhn, 19 digits", [], 3),
    ("Python", "ID, burst", ["sonyflake-turbo"], 2.5),
    ("Python", "ID, burst", ["snowflake-id"], 10),
    ("Python", "list of 1000000", [], 1.2),
    ("Python", "array of 1000000", [], 10),
    ("Python", "Luhn, 19 digits", [], 4),
    ("Python", "decode", [], 8),
    ("Python", "HLC now", [], 30),
    ("Node", "bigint ID, burst", [], 2.5),
    ("Node", "string ID, burst", [], 2),
    ("Node", "Luhn, 19 digits", [], 1.4),
    ("Chromium", "bigint ID, burst", ["@sapphire/snowflake"], 1.5),
    ("Chromium", "Luhn, 19 digits", [], 1.4),
    ("JVM", "ID, burst", [], 0.85),
    ("JVM", "batch of 1000000", [], 2),
    ("JVM", "segment ID", [], 1),
    ("JVM", "UUIDv7 as text", ["java-uuid-generator"], 1.5),
    ("Python", "UUIDv7 as text", ["fastuuidv7"], 1.2),
    ("Python", "UUIDv7 as uuid.UUID", [], 3),
    ("HTTP", "one ID a request", [], 0.8),
]


@dataclass(frozen=True)
class Row:
    interface: str
    job: str
    our_ns: float
    peer: str
    peer_ns: float

    @property
    def is_floor(self) -> bool:
        return self.peer.startswith("floor")

    def cells(self) -> list[str]:
        ours, peer = (
            f"{ns:.1f}" if ns < 100 else f"{ns:.0f}" for ns in (self.our_ns, self.peer_ns)
        )
        return [self.job, ours, self.peer, peer, f"{self.peer_ns / self.our_ns:.2f}"]


def table(heading: str, rows: Iterable[Sequence[str]]) -> str:
    names = heading.split("|")
    lines = [names, ["---"] * len(names), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines) if lines[2:] else ""


def fastest(rows: Iterable[Row]) -> Row:
    """The fastest peer, or with no peer the floor."""
    return min(rows, key=lambda row: (row.is_floor, row.peer_ns))


def aimed(rows: list[Row]) -> Iterable[tuple[Row, float]]:
    for interface, job, peers, target in TARGETS:
        own = [row for row in rows if (row.interface, row.job) == (interface, job)]
        if own:
            yield fastest(row for row in own if row.peer in peers or not peers), target


def targets(rows: list[Row]) -> str:
    def cells(row: Row, target: float) -> list[str]:
        is_met = row.peer_ns / row.our_ns >= target
        return [row.interface, *row.cells(), f"{target}" if is_met else f"**{target}: missed**"]

    return table(
        "Interface|Job|Tickmint|Peer|Its time|Ratio|Aim", [cells(*each) for each in aimed(rows)]
    )


def every_job(rows: list[Row]) -> str:
    def cells(own: list[Row]) -> list[str]:
        best = fastest(own)
        floors = [row.cells()[3] for row in own if row.is_floor and row is not best]
        return [*best.cells(), *(floors or [""])]

    def section(interface: str, own: Iterable[Row]) -> str:
        jobs = [cells(list(same)) for _, same in groupby(own, lambda row: row.job)]
        body = table("Job|Tickmint|Fastest peer|Its time|Ratio|Floor", jobs)
        return f"<details><summary>{interface}</summary>\n\n{body}\n</details>\n"

    return "".join(section(*each) for each in groupby(rows, lambda row: row.interface))


def chart(rows: list[Row]) -> str:
    """Bars of the time for one ID in a burst, ours above the peer's."""
    pairs = [row for row, _ in aimed(rows) if row.job.endswith("ID, burst")]
    scale = 380 / max(row.peer_ns for row in pairs)
    parts = ['<text x="12" y="24" font-weight="bold">One ID in a burst, in nanoseconds</text>']
    for index, row in enumerate(pairs):
        top = 42 + index * 44
        parts.append(
            f'<text x="12" y="{top + 21}">{row.interface} {row.job[: -len("ID, burst")]}</text>'
        )
        for y, name, ns, colour in (
            (top, "Tickmint", row.our_ns, "#0b6b45"),
            (top + 17, row.peer, row.peer_ns, "#a3b2aa"),
        ):
            parts.append(
                f'<rect x="140" y="{y}" width="{ns * scale:.1f}" height="15" fill="{colour}"/>'
            )
            parts.append(f'<text x="{146 + ns * scale:.1f}" y="{y + 12}">{ns:.1f} {name}</text>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{46 + len(pairs) * 44}" '
        'font-family="sans-serif" font-size="13" fill="#16211c">\n'
        "<title>One ID in a burst</title>\n"
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
