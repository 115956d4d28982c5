"""What the released wheel issues is still read, with the same parts."""

import json
import os
import subprocess
import sys

from rig.client import RELEASED
from rig.command import tickmint

TEMPLATES = [
    "{YYMMDDHH}{business:2}{region:2}{serial:6}{luhn}",
    "{YYMMDD}{business:2}{region:2}{serial:4}{luhn-shifted}",
    "SO-{YYYYMMDD}/{business:2}{region:2}.{serial:4}{damm}",
]
ISSUE = """
import json, sys, tickmint
clock = lambda: 1697378400000
hlcs = [tickmint.Hlc(clock=clock), tickmint.Hlc(clock=clock, node="phone-1.a_b")]
stamps = [hlc.now_text() for hlc in hlcs for _ in range(300)]
numbers = []
for template in sys.argv[1:]:
    format = tickmint.OrderFormat(template)
    orders = tickmint.OrderNumbers(store="memory:", format=format, clock=clock)
    numbers.append(orders.next_numbers(3000, business=1, region=0))
print(json.dumps([stamps, numbers]))
"""


def inspect(*arguments):
    return [json.loads(line) for line in tickmint("inspect", "--json", *arguments).splitlines()]


def test_stamps_and_order_numbers_of_the_release_still_parse(folder):
    assert RELEASED.exists(), "scripts/released.sh has not been run"
    environment = {**os.environ, "PYTHONPATH": str(RELEASED)}
    issued = subprocess.check_output([sys.executable, "-c", ISSUE, *TEMPLATES], env=environment)
    stamps, numbers = json.loads(issued)

    assert stamps[-290] == "2023-10-15T14:00:00.000Z-000a-phone-1.a_b"
    rows = inspect(*stamps)
    assert [int(row["stamp"]) - (1697378400000 << 16) for row in rows] == [*range(300)] * 2
    # The changelog's step for stored text is to put the four digits of the counter in capitals.
    assert [row["text"] for row in rows] == [s[:25] + s[25:29].upper() + s[29:] for s in stamps]

    # The release also issued numbers that a double rounds others to, which now are passed over.
    assert any(int(float(number)) == int(number) for number in numbers[0])
    for template, texts in zip(TEMPLATES, numbers, strict=True):
        rows = inspect("--format", template, *texts)
        assert [row["text"] for row in rows] == texts
        serials = [row["serial"] for row in rows]
        assert (serials[0], serials) == (1, sorted(set(serials)))
