"""Times as Python's users have them, and generators that follow fake time."""

import asyncio
import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy
import pandas
import polars
import pyarrow
import pytest
import tickmint
from freezegun import freeze_time

WHEN = datetime(2024, 3, 1, 8, 0, 0, 999_999, ZoneInfo("Asia/Shanghai"))
WHEN_MS = 1_709_251_200_999
TIMES = [WHEN, WHEN - timedelta(days=1)]


@pytest.fixture
def ids(tmp_path):
    with tickmint.Snowflake(store=tmp_path / "ids.db") as ids:
        yield ids


@pytest.mark.parametrize(
    "column",
    [
        TIMES,
        iter(TIMES),
        [WHEN_MS, WHEN - timedelta(days=1)],
        numpy.array([WHEN_MS, WHEN_MS - 86_400_000]),
        numpy.array(["2024-03-01T00:00:00.999999", "2024-02-29T00:00:00.9999"], "datetime64[ns]"),
        pandas.Series(TIMES),
        pandas.DatetimeIndex(TIMES),
        polars.Series(TIMES),
        pyarrow.array(TIMES),
    ],
    ids=lambda column: type(column).__module__,
)
def test_each_kind_of_column_gives_ids_of_its_times(ids, column):
    with ids.backfill() as past:
        times = ids.layout.unix_ms_array(past.ids_at(column))
    assert list(times) == [WHEN_MS, WHEN_MS - 86_400_000]


NAIVE = [WHEN.replace(tzinfo=None)]


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (NAIVE, "no time zone"),
        (pandas.Series(NAIVE), "no time zone"),
        (polars.Series(NAIVE), "no time zone"),
        (pyarrow.array(NAIVE), "no time zone"),
        ([WHEN, None], "none missing"),
        (pandas.Series([WHEN, None]), "none missing"),
        (polars.Series([WHEN, None]), "none missing"),
        (pyarrow.array([WHEN, None]), "none missing"),
        (numpy.array([1.7e12]), "whole Unix ms"),
        ([WHEN.date()], "aware datetimes"),
        ("2024-03-01", "one column"),
    ],
)
def test_a_column_that_could_be_misread_is_refused_with_the_cause(ids, column, cause):
    with pytest.raises(tickmint.TickmintValueError, match=cause):
        ids.backfill().ids_at(column)


def test_a_million_rows_in_any_order_meet_no_other_id(ids, tmp_path):
    numbers, live = random.Random(14), ids.next_ids(1000)
    now_ms = ids.layout.decode(live[-1]).unix_ms
    times = [now_ms - numbers.randrange(10 ** numbers.randrange(11)) for _ in range(500_000)]
    rival = tickmint.Snowflake(store=tmp_path / "ids.db")
    old = [each.backfill().array_at(times) for each in (ids, rival)]
    assert [list(ids.layout.unix_ms_array(each)) for each in old] == [times, times]
    assert len({*old[0], *old[1], *live, *ids.next_ids(1000)}) == 1_002_000


def test_single_calls_and_their_twins(ids):
    past = ids.backfill()
    made = [past.id_at(WHEN), asyncio.run(past.id_at_async(WHEN_MS))]
    made += asyncio.run(past.ids_at_async([WHEN])) + past.ids_at([])
    assert [ids.layout.decode(each).unix_ms for each in set(made)] == [WHEN_MS] * 3
    with pytest.raises(tickmint.TickmintError, match="epoch_ms=1325376000000") as raised:
        past.id_at(datetime(2012, 1, 1, tzinfo=UTC))
    assert raised.value.code == "time_out_of_range"
    orders = tickmint.OrderNumbers(store="memory:", format="{YYMMDD}{time:1}{serial:4}")
    assert orders.next_number_at(WHEN, time=7) == "24030170001"
    assert asyncio.run(orders.next_number_at_async(WHEN_MS, time=7)) == "24030170002"
    assert orders.next_numbers_at(TIMES, time=7) == ["24030170003", "24022970001"]
    assert asyncio.run(orders.next_numbers_at_async([WHEN], time=1)) == ["24030110001"]


def test_compose_prints_a_time_as_it_reads():
    compose = tickmint.OrderFormat("INV-{YYYYMMDDHH}-{serial:3}").compose
    assert compose(WHEN, 42) == "INV-2024030108-042"
    assert compose(WHEN_MS, 42) == compose(date(2024, 3, 1), 42) == "INV-2024030100-042"
    for when in 10**30, -(10**30), "today", None:
        with pytest.raises(tickmint.TickmintValueError):
            compose(when, 1)


@pytest.fixture
def followed():
    tickmint.testing.follow_time()
    yield
    tickmint.testing.follow_time(False)


@pytest.mark.usefixtures("followed")
def test_generators_follow_fake_time_in_both_directions_and_touch_no_store(tmp_path):
    store = tmp_path / "ids.db"
    both = [tickmint.Snowflake(store=store), tickmint.Snowflake(worker=1)]
    orders = tickmint.OrderNumbers(store=store, format="{YYMMDD}{serial:6}")
    made, numbers = [], []
    for year in [2030, 2021, 2021, 2045, 2024] * 20:
        with freeze_time(f"{year}-01-01"):
            made += [ids.next_id() for ids in both]
            numbers.append(orders.next_number())
            assert {both[0].layout.decode(each).datetime.year for each in made[-2:]} == {year}
            assert numbers[-1].startswith(f"{year % 100}0101")
            assert (
                tickmint.Stamp(tickmint.Hlc().now()).unix_ms == datetime.now(UTC).timestamp() * 1000
            )
    assert (len(set(made)), len(set(numbers))) == (200, 100)
    assert tickmint.Segments(store=store, fallback=tmp_path / "spare.db").next_id() == 1
    assert list(tmp_path.iterdir()) == []
