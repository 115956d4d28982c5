"""`tickmint inspect --store` names who issued an ID."""

import json
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from rig.command import tickmint
from tickmint import Snowflake, TickmintError

pytestmark = pytest.mark.usefixtures("folder")
HOUR_MS = 3_600_000
START_MS = (int(time.time() * 1000) // HOUR_MS - 100 * 24) * HOUR_MS


def issue(label, after_ms, **options):
    def clock():
        return START_MS + after_ms

    with Snowflake(store="ids.db", worker=7, label=label, clock=clock, **options) as ids:
        return ids.next_id()


def holders(value, *more):
    row = json.loads(tickmint("inspect", value, "--store", "ids.db", "--json", *more))
    return [each["label"] for each in row["holders"]]


def test_by_default_the_label_is_the_program_and_the_host():
    Path("shop.py").write_text(
        "import tickmint; print(tickmint.Snowflake(store='ids.db').next_id())"
    )
    value = subprocess.check_output([sys.executable, "shop.py", "--key=a/bin/secret"], text=True)
    label = f"shop.py@{socket.gethostname()}"[-64:]
    assert tickmint("inspect", value.strip(), "--store", "ids.db").endswith(f"held by {label}\n")


def test_each_id_of_one_number_is_put_down_to_the_holder_of_its_time():
    turns = [("a", 0), ("a", 5000), ("b@x", 10_000), ("a", HOUR_MS), ("c", 9 * HOUR_MS)]
    issued = [issue(*turn) for turn in turns]
    assert [holders(value) for value in issued] == [[label] for label, _ in turns]


def test_programs_that_took_turns_within_an_hour_are_all_named():
    issued = [issue(label, 5000 * turn) for turn, label in enumerate("abab")]
    assert [holders(value) for value in issued] == [["a"], ["a", "b"], ["a", "b"], ["b"]]


def test_an_id_that_the_store_did_not_grant_has_no_holder():
    value = issue("a", 5000)
    for other in value - (1000 << 22), value + (60_000 << 22), value + (1 << 12):
        assert holders(other) == []
    assert "no record" in tickmint("inspect", value + (1 << 12), "--store", "ids.db")


def test_the_name_and_the_layout_have_to_be_the_generators():
    value = issue("a", 0, name="posts", layout="discord")
    assert holders(value, "--name", "posts", "--layout", "discord") == ["a"]
    asked = ["inspect", value, "--store", "ids.db"]
    assert "no Snowflake named 'default'" in tickmint(*asked, status=1)
    assert "config_mismatch" in tickmint(*asked, "--name", "posts", status=1)
    assert "no file" in tickmint("inspect", value, "--store", "other.db", status=2)


def test_pruning_keeps_what_recent_ids_need_and_names_nobody_wrongly():
    days = {"a": 0, "b": 10, "c": 50, "d": 90}
    issued = [issue(label, day * 24 * HOUR_MS) for label, day in days.items()]
    assert tickmint("store", "prune", "--labels", "--store", "ids.db") == "2 keys deleted\n"
    assert [holders(value) for value in issued] == [[], [], ["c"], ["d"]]


def test_a_program_that_claims_all_the_time_adds_two_keys_an_hour():
    for turn in range(20):
        issue("a", 2000 * turn)
    keys = tickmint("store", "show", "--store", "ids.db", "--prefix", "holder/")
    assert len(keys.splitlines()) == 2


@pytest.mark.parametrize("label", ["", "two words", "a/b", "x" * 65, "订单"])
def test_a_label_that_no_key_can_hold_is_refused(label):
    with pytest.raises(TickmintError, match="label must be"):
        issue(label, 0)
