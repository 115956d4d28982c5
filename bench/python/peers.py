"""Times the wheel beside its peers. `docs/benchmarks.md` has the method."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import cyluhn
import hlcpy
import snowflake
import sonyflake_turbo
import stdnum.luhn
import tickmint
from race import BURST, STEADY, SUSTAINED, batch, race


def snowflakes(store: Path) -> None:
    ours = tickmint.Snowflake(store=store)
    names: dict[str, object] = {
        "ours": ours,
        "wide": tickmint.Snowflake(store=store, name="wide", lanes=16),
        "turbo": sonyflake_turbo.SonyFlake(*range(4096)),
        "plain": snowflake.SnowflakeGenerator(1),
        "layout": ours.layout,
        "Snowflake": snowflake.Snowflake,
    }
    peers = {"sonyflake-turbo": "next(turbo)", "snowflake-id": "next(plain)"}
    race("ID, burst", BURST, names, "ours.next_id()", peers)
    race("ID, sustained, 16 lanes", SUSTAINED, names, "wide.next_id()", peers)
    for count in (1000, 1_000_000):
        peers = {"sonyflake-turbo": f"turbo({count})"}
        race(f"list of {count}", batch(count), names, f"wide.next_ids({count})", peers)
        race(f"array of {count}", batch(count), names, f"wide.next_array({count})", peers)
    ids = [random.getrandbits(62) for _ in range(1024)]
    race("decode", STEADY, names, "layout.decode(x)", {"snowflake-id": "Snowflake.parse(x)"}, ids)


def stamps() -> None:
    names: dict[str, object] = {"ours": tickmint.Hlc(), "peer": hlcpy.HLC.from_now()}
    race("HLC now", STEADY, names, "ours.now()", {"hlcpy": "peer.sync()"})


def check_digits() -> None:
    names: dict[str, object] = {"luhn": tickmint.luhn, "cyluhn": cyluhn, "stdnum": stdnum.luhn}
    peers = {"cyluhn": "cyluhn.verify(x)", "python-stdnum": "stdnum.is_valid(x)"}
    for length in (10, 19, 64):
        texts = ["".join(random.choices("0123456789", k=length)) for _ in range(1024)]
        race(f"Luhn, {length} digits", STEADY, names, "luhn.is_valid(x)", peers, texts)


random.seed(1)
with TemporaryDirectory() as folder:
    snowflakes(Path(folder, "ids.db"))
stamps()
check_digits()
