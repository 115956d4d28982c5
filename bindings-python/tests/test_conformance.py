"""The files of conformance/, through the installed wheel."""

import asyncio
import itertools
import json
from array import array
from pathlib import Path

import pytest
import tickmint
from tickmint.testing import ManualClock


def read(name):
    return json.loads((Path(__file__).parents[2] / "conformance" / f"{name}.json").read_bytes())


def outcome(call, *args, **keywords):
    try:
        return call(*args, **keywords)
    except tickmint.TickmintError as error:
        return error


@pytest.mark.parametrize("name", ["luhn", "luhn-shifted", "damm"])
def test_check_digits(name):
    way, file = getattr(tickmint, name.replace("-", "_")), read("check-digits")
    for case in file["cases"]:
        assert way.check_digit(case["body"]) == case[name]
        assert [last for last in "0123456789" if way.is_valid(case["body"] + last)] == [case[name]]
    assert not any(map(way.is_valid, file["never_valid"]))


def check_input(parse, is_valid, case):
    result = outcome(parse, case["input"])
    for name in case.keys() - {"why", "input", "period"}:
        assert getattr(result, name) == case[name], case
    if "period" in case:
        assert (result.period and result.period.isoformat(timespec="minutes")) == case["period"]
    assert is_valid(case["input"]) == ("text" in case)
    assert isinstance(result, ValueError) == ("code" in case)


def test_order_input():
    for case in read("order-input")["cases"]:
        check_input(tickmint.parse_order_number, tickmint.is_valid_order_number, case)


def test_order_formats():
    for case in read("order-formats")["formats"]:
        result = outcome(tickmint.OrderFormat, case["template"])
        assert getattr(result, "code", None) == case.get("error")
        for row in case.get("inputs", []):
            check_input(result.parse, result.is_valid, row)


def test_several_formats():
    for case in read("support-desk")["parsers"]:
        parser = tickmint.OrderParser(*case.pop("templates"))
        if "format" in case:
            case["format"] = tickmint.OrderFormat(case["format"])
        check_input(parser.parse, parser.is_valid, case)


def test_closest():
    for case in read("support-desk")["closest"]:
        result = outcome(tickmint.closest, case["input"], iter(case["among"]))
        assert getattr(result, "code", result) == case.get("code", case.get("text")), case


def test_scrambler():
    def both_ways(case):
        scrambler = tickmint.Scrambler(case["key"], bits=case["bits"])
        return str(scrambler.encode(case["id"])), str(scrambler.decode(int(case["shown"])))

    for case in read("scrambler")["cases"]:
        result = outcome(both_ways, case)
        assert getattr(result, "code", result) == (case.get("code") or (case["shown"], case["id"]))


def test_layouts():
    file = read("layouts")
    assert sorted(tickmint.Layout.preset_names()) == sorted(row["name"] for row in file["presets"])
    for row in file["presets"]:
        options = {name: row[name] for name in ("epoch_ms", "tick_ms", "worker_fields")}
        assert tickmint.Layout.preset(row["name"]) == tickmint.Layout(row["fields"], **options)
    for row in file["vectors"]:
        layout = tickmint.Layout.preset(row["layout"])
        parts = layout.decode(int(row["id"]))
        assert (parts.unix_ms, parts.sequence, parts.fields) == (
            row["unix_ms"],
            row["sequence"],
            row["fields"],
        )
        assert round(parts.datetime.timestamp() * 1000) == row["unix_ms"]
        assert list(layout.unix_ms_array(array("q", [parts.id]))) == [row["unix_ms"]]


def test_text_forms():
    file = read("text-forms")
    for form, width in file["widths"].items():
        for row in file["cases"]:
            assert tickmint.encode_id(int(row["id"]), form) == row[form]
            assert tickmint.encode_id(row["id"], form, fixed_width=True) == row[form].zfill(width)
            assert tickmint.decode_id(row[form], form) == int(row["id"])
    for row in file["input"]:
        result = outcome(tickmint.decode_id, row["input"], row["form"])
        if "id" in row:
            assert result == int(row["id"])
        else:
            assert (result.code, result.position) == (row["code"], row.get("position"))


EXCLUSIVE_RUNS = itertools.count()
KINDS = {
    "snowflake": tickmint.Snowflake,
    "segments": tickmint.Segments,
    "orders": tickmint.OrderNumbers,
    "hlc": tickmint.Hlc,
}


def make(case, clock):
    options = {**case["options"], "clock": None if case["kind"] == "segments" else clock}
    for name in options.keys() & {"above", "last", "start", "end"}:
        options[name] = int(options[name])
    if options.get("exclusive") and "error" not in case:
        # An exclusive cursor lasts as long as the process. A later epoch gives the same IDs.
        shift = next(EXCLUSIVE_RUNS)
        options["layout"] += f" epoch_ms={tickmint.Layout(options['layout']).epoch_ms + shift}"
        options["clock"] = lambda: clock() + shift
    if isinstance(options.get("worker"), dict):
        options["worker"] = range(options["worker"]["start"], options["worker"]["end"])
    return KINDS[case["kind"]](**options)


def play(generator, step, suffix):
    method = getattr(generator, step["call"] + suffix, None) or getattr(generator, step["call"])
    args = [int(step[name]) for name in ("count", "stamp") if name in step]
    result = method(*args, *([step["text"]] if "text" in step else []), **step.get("fields", {}))
    return asyncio.run(result) if asyncio.iscoroutine(result) else result


@pytest.mark.parametrize("suffix", ["", "_async"])
@pytest.mark.parametrize("case", read("generators")["cases"], ids=lambda case: case["why"])
def test_scripted_clocks(case, suffix):
    clock = ManualClock(0)
    generator = outcome(make, case, clock)
    assert getattr(generator, "code", None) == case.get("error")
    for step in case["steps"]:
        clock.set(step.get("clock", clock()))
        result = outcome(play, generator, step, suffix)
        if "error" in step:
            assert result.code == step["error"]
        elif "first" in step:
            assert (len(result), str(result[0]), str(result[-1])) == (
                step["count"],
                step["first"],
                step["last"],
            )
            assert result == sorted(set(result))
        elif "count" in step:
            assert list(map(str, result)) == step["expect"]
        else:
            assert (
                result if result is None else str(getattr(result, "status", result))
            ) == step.get("expect")
