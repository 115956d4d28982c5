"""Issues and checks each kind of value on the embedded store. `make demo` runs this."""

from pathlib import Path
from tempfile import TemporaryDirectory

import tickmint


def main(store: Path) -> None:
    with tickmint.Snowflake(store=store) as ids:
        parts = ids.layout.decode(ids.next_id())
        print(
            f"Snowflake ID   {parts.id}  made {parts.datetime:%F %T} UTC by worker {parts.worker}"
        )
        print(f"A million more {len(set(ids.next_array(1_000_000))):,} distinct")

    for life in ("Segment IDs   ", "After restart "):
        with tickmint.Segments(name="invoice", store=store) as invoices:
            print(life, *invoices.next_ids(3))

    with tickmint.OrderNumbers(store=store, zone="Asia/Shanghai") as orders:
        number = orders.next_number(business=1, region=0)
    print("Order number  ", number)
    mistyped = number[:-2] + str((int(number[-2]) + 1) % 10) + number[-1]
    for typed in (f"#{number[:8]} {number[8:12]}-{number[12:]}", mistyped, f"{int(number):.5E}"):
        try:
            print(f"  {typed:24} serial {tickmint.parse_order_number(typed).serial}")
        except tickmint.TickmintError as error:
            print(f"  {typed:24} {error.code}")

    print("HLC stamp     ", tickmint.Hlc(node="demo").now_text())


with TemporaryDirectory() as folder:
    main(Path(folder, "ids.db"))
