"""`tickmint next`, `inspect`, `check` and `doctor`."""

import contextlib
import json
import os
import pty
import subprocess
import sys
import time
import uuid
import zipfile
from pathlib import Path

import pytest
from rig.command import DIST, tickmint
from rig.expect import assert_distinct
from rig.service import time_server
from tickmint import Layout, Snowflake, decode_id, parse_order_number

pytestmark = pytest.mark.usefixtures("folder")
GOOD, BAD = "2310151401000012342", "2310151401000012343"


def rows(*arguments, **options):
    return [json.loads(line) for line in tickmint(*arguments, "--json", **options).splitlines()]


def test_next_issues_every_kind():
    store = ["--store", "ids.db"]
    assert_distinct([int(n) for _ in "ab" for n in tickmint("next", "-n", 50_000, *store).split()])
    assert rows("next", "--kind", "segments", "-o", "start=7", *store) == [{"id": "7"}]
    fields = ["--field", "business=1", "--field", "region=2"]
    numbers = tickmint("next", "--kind", "orders", "-n", 2, *fields, *store).split()
    assert [parse_order_number(number).serial for number in numbers] == [1, 2]
    assert rows("next", "--kind", "hlc", "-o", "node=7")[0]["stamp"].endswith("-7")
    text = tickmint("next", "--worker", 9, "--layout", "leaf", "--form", "base62")
    assert Layout.preset("leaf").decode(decode_id(text, "base62")).worker == 9


def test_exit_codes_tell_mistakes_from_failures_that_may_pass():
    assert "store=" in tickmint("next", status=2)
    assert "business" in tickmint("next", "--kind", "orders", "--store", "ids.db", status=2)
    Snowflake(store="ids.db", worker=1, clock=lambda: 3e12).next_id()
    error = json.loads(tickmint("next", "--json", "--store", "ids.db", "--worker", 1, status=4))[
        "error"
    ]
    assert (error["code"], error["retryable"]) == ("worker_in_use", True)
    assert "config_mismatch" in tickmint("next", "--store", "ids.db", "--layout", "leaf", status=3)


def test_the_wheel_has_the_command_and_a_closed_pipe_is_quiet():
    for program in DIST / "tickmint", Path(sys.executable).with_name("tickmint"):
        script = f"set -o pipefail; {program} next -n 100000000 --worker 1 | head -n 2"
        done = subprocess.run(["bash", "-c", script], capture_output=True, text=True, timeout=20)
        assert (done.returncode, len(done.stdout.split()), done.stderr) == (0, 2, "")


@pytest.mark.parametrize(
    "command", ["next", "inspect", "check", "doctor", "serve", "store advance"]
)
def test_help_has_examples_and_completions_know_the_command(command):
    assert f"tickmint {command} " in tickmint(*command.split(), "--help").split("Example")[1]
    assert command.split()[-1] in tickmint("completions", "bash")


def test_inspect_reads_each_kind_and_lists_plausible_presets():
    line = tickmint("inspect", "175928847299117063", "--layout", "discord")
    assert "2016-04-30T11:18:25.796Z  process=0  worker=1  sequence=7" in line
    kinds = {row["as"] for row in rows("inspect", "175928847299117063")}
    assert {"discord ID", "twitter ID"} <= kinds
    assert not {"sonyflake-v2 ID", "order number"} & kinds
    order, stamp = rows("inspect", "2310-1514-0100-0012-342", "2023-10-15T14:00:00.000Z-002a-phone")
    assert (order["period"], order["serial"]) == ("2023-10-15T14:00", 1234)
    assert (stamp["counter"], stamp["node"]) == (42, "phone")
    assert "HLC stamp" in {row["as"] for row in rows("inspect", stamp["stamp"])}
    assert rows("inspect", BAD)[0]["error"]["code"] == "bad_check_digit"
    errors = rows("inspect", "5", "2310-1514-0100-0012-343", status=1)
    assert [row["error"]["code"] for row in errors] == ["invalid_argument", "bad_check_digit"]


def test_next_issues_uuids_in_order_and_inspect_reads_each_form():
    start_ms = time.time_ns() // 10**6
    uuids = [uuid.UUID(text) for text in tickmint("next", "--kind", "uuid7", "-n", 45_000).split()]
    assert uuids == sorted(set(uuids))
    assert (len(uuids), {each.version for each in uuids}) == (45_000, {7})
    for flags, kind in (["ulid"], "ULID"), (["uuid7", "--prefix", "user"], "TypeID"):
        [row] = rows("inspect", tickmint("next", "--kind", *flags))
        assert (row["as"], uuid.UUID(row["uuid"]).version) == (kind, 7)
        assert start_ms <= row["unix_ms"] <= time.time() * 1000
    example = "017F22E2-79B0-7CC3-98C4-DC0C0C07398F"
    assert "UUID             2022-02-22T19:22:22.000Z  version=7" in tickmint("inspect", example)
    assert rows("inspect", str(uuid.uuid4()))[0]["time"] is None
    assert "a UUID has 32 digits" in tickmint("inspect", example[:-1], status=1)
    for node in "0123456789ABCDEF", "my_phone":
        assert "bad_date" in tickmint("inspect", f"2023-02-30T14:00:00.900Z-002A-{node}", status=1)


def test_public_ids_and_references_are_issued_and_read_back(monkeypatch):
    segments = ["next", "--kind", "segments", "--prefix", "ord", "--store", "ids.db"]
    assert tickmint(*segments, "-o", "start=42").strip() == "ord_00000000000001as"
    public, inner = rows("inspect", "Order ORD_0004W86BB0G40076.", "--layout", "discord")
    assert (public["id"], inner["sequence"]) == ("175928847299117063", 7)
    assert "bad_check_digit" in tickmint("inspect", "ord_0004w86bb0g40077", status=1)

    old, new = "1" * 64, "2" * 64
    text = tickmint(*segments, "--name", "scrambled", "--key", old)
    assert "is scrambled" in tickmint("inspect", text)
    monkeypatch.setenv("TICKMINT_PUBLIC_ID_KEY", new)
    assert "bad_field" in tickmint("inspect", text, status=1)
    assert rows("inspect", text, "--old-keys", f"none,{old}")[0]["id"] == "1"
    assert new not in tickmint("inspect", "--help")

    fields = ["--field", "business=1", "--field", "region=2", "--store", "ids.db"]
    reference, order = rows("inspect", tickmint("next", "--kind", "references", *fields))[:2]
    assert (reference["number"], order["serial"]) == (order["text"], 1)
    assert "bad_check_digit" in tickmint("inspect", "RF18 5390 0754 7035", status=1)
    assert "negative" in tickmint("inspect", "-175928847299117063", status=1)


def check(data, *arguments, status=1):
    Path("input").write_bytes(data)
    if status == 2:
        return tickmint("check", "input", *arguments, status=2)
    return [
        (row["line"], row["error"]["code"])
        for row in rows("check", "input", *arguments, status=status)
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_check_reads_files_as_people_save_them(end, encoding):
    # Enough lines that some cross from one block of the file into the next.
    lines = [GOOD] * 9000 + [
        "",
        " \xa0",
        f' "{GOOD}"',
        BAD,
        "2.31015E+18",
        "9" * 100_000,
        GOOD,
        "x",
    ]
    causes = ["bad_check_digit", "spreadsheet_damage", "bad_length", None, "bad_character"]
    expected = [(line, code) for line, code in enumerate(causes, 9004) if code]
    assert check(end.join(lines).encode(encoding)) == expected
    for comma in ",;\t":
        table = [
            f"sep={comma}",
            "note| Order No ",
            f'"a|{end}b"|{GOOD}',
            "|",
            "",
            f"é|{BAD}",
            "c",
            f'd|="{GOOD}"',
        ]
        data = end.join(table).replace("|", comma).encode(encoding)
        assert check(data, "--column", "order no") == [(7, "bad_check_digit"), (8, "empty")]


def test_check_names_what_it_cannot_read_and_shows_no_control_character():
    assert check(b"", status=0) == []
    assert "is empty" in check(b"", "--column", "n", status=2)
    assert check(f"caf\xe9,n\n\xe9,{GOOD}\n".encode("cp1252"), "--column", "n", status=0) == []
    assert check(f'Report,\n\nid, "n"\n1,{BAD}\n'.encode(), "--column", "n") == [
        (4, "bad_check_digit")
    ]
    assert check(b"---\n") == [(1, "empty")]
    assert "other rows" in check(
        f'a,n\n"TV,{BAD}\n55",{GOOD}\n'.encode(), "--column", "n", status=2
    )
    assert "hunter2" not in tickmint("check", "postgres://app:hunter2@db/app", status=2)
    assert "a, b" in check(b"a,b\n1,2\n", "--column", "c", status=2)
    assert "2 columns" in check(b"a,A\n1,2\n", "--column", "a", status=2)
    assert "line 2 is never closed" in check(
        f'a,b\n{GOOD},"x\n{BAD},y\n'.encode(), "--column", "a", status=2
    )
    assert "\x1b" not in tickmint("check", input="\x1b[2J\n", status=1)


@pytest.mark.parametrize(
    ("flags", "one", "retyped", "other", "typo"),
    [
        ([], GOOD, f"Order #{GOOD[:8]} {GOOD[8:]}", "2402290001000000011", BAD),
        (["--format", "{serial:2}", "--format", "{serial:3}"], "07", "0-7", "007", "7"),
        (["--kind", "ids"], "1234567", "1 234 567", "1234568", "-1"),
        (["--kind", "uuids"], "0" * 32, "0" * 26, "0" * 31 + "1", "0" * 31),
        (
            ["--prefix", "ord"],
            "ord_00000000000001as",
            "ORD-OOOO-0000-0000-0lAS",
            "ord_w936ngnjjx08643c",
            "ord_00000000000001sa",
        ),
        (["--kind", "references"], "RF741", "rf74 1", "RF18539007547034", "RF742"),
    ],
)
def test_check_unique_finds_a_value_however_it_was_typed(flags, one, retyped, other, typo):
    data = "\n".join([one, other, "", typo, retyped, typo, one]).encode()
    assert [line for line, _ in check(data, *flags)] == [4, 6]
    found = rows("check", "input", "--unique", *flags, status=1)
    firsts = [(row["line"], row["error"].get("first_line")) for row in found]
    assert firsts == [(4, None), (5, 1), (6, None), (7, 1)]
    assert check(f"{one}\n{other}".encode(), "--unique", *flags, status=0) == []


def test_check_says_what_a_file_is_and_reads_the_encoding_that_it_is_told():
    with zipfile.ZipFile("book.xlsx", "w") as book:
        book.writestr("xl/worksheets/sheet1.xml", f"<v>{GOOD}</v>")
    for flags in [], ["--column", "n"]:
        assert "save the sheet as CSV" in tickmint("check", "book.xlsx", *flags, status=2)
    table = f"客户,订单号\n张三,{GOOD}\n李四,{BAD}\n"
    assert "--encoding" in check(table.encode("gbk"), "--column", "订单号", status=2)
    # A byte order mark is surer than the flag.
    for encoding in "gbk", "utf-8-sig":
        found = check(table.encode(encoding), "--column", "订单号", "--encoding", "gbk")
        assert found == [(3, "bad_check_digit")]
    Path("input").write_bytes(f"订单号：{GOOD}".encode("gbk"))  # noqa: RUF001
    assert "--encoding" in tickmint("check", "input", status=1)
    assert "gbk" in tickmint("check", "input", "--encoding", "klingon", status=2)
    note = f'note,n\n"Replaces,\nOrder #{GOOD}",{GOOD}\n'
    assert check(note.encode(), "--column", "n", status=0) == []


@pytest.mark.parametrize("arguments", ["", "--column n"])
def test_check_needs_little_memory_for_an_endless_line(arguments):
    limited = f"ulimit -d 30000; {DIST}/tickmint check {arguments}"
    script = f"(echo n; head -c 300000000 /dev/zero) | ({limited})"
    done = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    assert (done.returncode, "line 2: bad_length" in done.stdout) == (1, True)


def test_check_shows_progress_on_a_terminal():
    Path("input").write_text(f"{GOOD}\n" * 200_000)
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [DIST / "tickmint", "check", "input"], stderr=theirs, env={"TERM": "xterm"}
    )
    os.close(theirs)
    shown = b""
    # A terminal whose other end has closed gives an error.
    with contextlib.suppress(OSError):
        while part := os.read(ours, 4096):
            shown += part
    assert process.wait() == 0
    assert b"/4000000" in shown
    assert b"200000 checked, 0 bad" in shown


def findings(*arguments, **options):
    return {
        row["check"]: (row["status"], row["message"])
        for row in rows("doctor", *arguments, **options)
    }


def test_doctor_looks_at_the_store_the_pool_and_the_layout(servers):
    server = servers("redis")
    url = server.url(server.new_store())
    Snowflake(store=url, clock=lambda: 3e12).next_id()
    found = findings("--store", url)
    assert [found[name][0] for name in ("store", "pool", "layout")] == ["ok", "warning", "ok"]
    assert found["pool"][1].startswith("1 of 1024")
    assert findings("--store", url, "--layout", "baidu", status=1)["layout"][0] == "fault"
    server.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru")
    try:
        assert "maxmemory-policy" in findings("--store", url, status=1)["store"][1]
    finally:
        server.call("CONFIG", "SET", "maxmemory-policy", "noeviction")


def test_doctor_looks_at_the_machine(folder, monkeypatch):
    monkeypatch.setenv("KUBERNETES_SERVICE_HOST", "set")
    with time_server(-70) as ntp:
        found = findings("--worker", 7, "--ntp", ntp)
    assert [found[name][0] for name in ("state directory", "clock", "container")] == [
        "ok",
        "warning",
        "warning",
    ]
    assert "volume" in findings("--store", "none.db", status=1)["container"][1]
    Snowflake(worker=7, clock=lambda: 3e12).next_id()
    assert "clock_moved_back" in findings("--worker", 7, status=1)["cursor"][1]
    (folder / "file").write_text("not a folder")
    monkeypatch.setenv("TICKMINT_STATE_DIR", "file")
    assert findings("--worker", 7, status=1)["state directory"][0] == "fault"
    assert not (folder / "none.db").exists()


def test_a_scrambling_key_is_needed_everywhere_and_shown_nowhere(folder, monkeypatch):
    key, other = "0" * 63 + "1", "5f" * 32
    issue = ["next", "--kind", "orders", "--store", "ids.db", "-o", "format={YYMMDD}{serial:6}"]
    prune = ["store", "prune", "--store", "ids.db", "--format", "{YYMMDD}{serial:6}"]
    doctor = ["doctor", "--store", "ids.db", "--format", "{YYMMDD}{serial:6}"]
    monkeypatch.setenv("TICKMINT_SCRAMBLE_KEY", key)
    assert [int(line[6:]) for line in tickmint(*issue, "-n", 3).split()] != [1, 2, 3]
    assert tickmint(*prune) == "0 keys deleted\n"
    shown = [tickmint(*doctor), tickmint("next", "--help")]
    monkeypatch.setenv("TICKMINT_SCRAMBLE_KEY", other)
    refusals = [tickmint(*issue, status=3), tickmint(*prune, status=3), tickmint(*doctor, status=1)]
    assert all("config_mismatch" in text for text in refusals)
    shown += [
        tickmint(*issue, "-o", *slip, status=2)
        for slip in (["scramble_key", key], [f"scramble_key:{key}"])
    ]
    assert not any(secret in text for secret in (key, other) for text in shown + refusals)


def test_check_takes_several_formats(folder):
    formats = ["--format", "SO{serial:4}", "--format", "SO{serial:6}"]
    report = tickmint("check", *formats, input="so 0042\nSO000042\nSO00042\n", status=1)
    assert report.startswith("line 3: bad_length")
