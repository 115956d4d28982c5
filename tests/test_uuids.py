"""UUIDv7 and check digits against other libraries, and across forks and threads."""

import copy
import os
import pickle
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy
import pyarrow
import pytest
import tickmint
from stdnum import ean, iso11649, verhoeff
from stdnum.iso7064 import mod_97_10


def test_the_example_of_rfc_9562():
    example = uuid.UUID("017F22E2-79B0-7CC3-98C4-DC0C0C07398F")
    assert tickmint.uuid7_time(example) == datetime(2022, 2, 22, 19, 22, 22, tzinfo=UTC)


def test_a_uuid_is_the_standard_librarys_own():
    before_ms, made, after_ms = time.time() * 1000, tickmint.uuid7(), time.time() * 1000
    assert (type(made), made.version, made.variant) == (uuid.UUID, 7, uuid.RFC_4122)
    assert before_ms - 20 <= made.int >> 80 <= after_ms + 60_000
    twin = uuid.UUID(str(made))
    assert (made, hash(made), made.is_safe) == (twin, hash(twin), twin.is_safe)
    assert pickle.loads(pickle.dumps(made)) == copy.deepcopy(made) == made
    text = tickmint.uuid7_string()
    assert str(uuid.UUID(text)) == text > str(made)


def test_a_uuid_sorts_after_a_received_one_and_within_the_range_of_its_time():
    remote = uuid.UUID(int=tickmint.uuid7().int + (50 << 80))
    made = tickmint.uuid7(after=remote)
    assert remote < made < uuid.UUID(tickmint.uuid7_string(after=str(remote)))
    when = tickmint.uuid7_time(made)
    low, high = tickmint.uuid7_range(when, when + timedelta(milliseconds=1))
    assert low <= made < high
    with pytest.raises(tickmint.TickmintTypeError, match="after must be a UUID"):
        tickmint.uuid7(after=remote.int)


def test_an_array_is_a_sequence_and_a_buffer():
    made = tickmint.uuid7_array(1000)
    assert made == sorted(set(made))
    assert (len(made), made[-1], made[10:2:-3]) == (1000, made[999], list(made)[10:2:-3])
    assert bytes(made) == b"".join(each.bytes for each in made)
    column = pyarrow.Array.from_buffers(pyarrow.uuid(), 1000, [None, pyarrow.py_buffer(made)])
    assert made == column.to_pylist()
    assert list(tickmint.uuid7_array(0)) == []
    for index in 1000, -1001:
        with pytest.raises(IndexError):
            made[index]
    with pytest.raises(tickmint.TickmintValueError):
        tickmint.uuid7_array(10_000_001)


def halves(data):
    return numpy.frombuffer(data, ">u8").reshape(-1, 2).astype("u8")


def is_rising(rows):
    high, low = rows.T
    return ((high[1:] > high[:-1]) | ((high[1:] == high[:-1]) & (low[1:] > low[:-1]))).all()


def draw(_):
    parts = []
    for _ in range(125):
        parts += [tickmint.uuid7().bytes for _ in range(500)] + [bytes(tickmint.uuid7_array(4500))]
    return b"".join(parts)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_ten_million_from_forked_processes_and_their_threads_never_repeat(tmp_path):
    children = []
    for child in range(4):
        tickmint.uuid7()
        if (pid := os.fork()) == 0:
            try:
                first = tickmint.uuid7().bytes
                with ThreadPoolExecutor(4) as threads:
                    drawn = list(threads.map(draw, range(4)))
                last = tickmint.uuid7().bytes
                for thread, data in enumerate(drawn):
                    (tmp_path / f"{child}-{thread}").write_bytes(first + data + last)
            finally:
                os._exit(0)
        children.append(pid)
    for pid in children:
        os.waitpid(pid, 0)
    threads = [halves(path.read_bytes()) for path in tmp_path.iterdir()]
    assert all(map(is_rising, threads))
    rows = numpy.concatenate([rows[1:-1] for rows in threads])
    # Processes that shared their randomness would share the lower half.
    lower = numpy.sort(rows[:, 1])
    assert len(rows) == 10_000_000
    suspects = rows[numpy.isin(rows[:, 1], lower[1:][lower[1:] == lower[:-1]])]
    assert len(numpy.unique(suspects, axis=0)) == len(suspects) < 10


def test_python_stdnum_agrees_on_check_digits_and_references():
    numbers = random.Random(15)
    for _ in range(2000):
        body = "".join(numbers.choices("0123456789", k=numbers.randint(1, 21)))
        assert tickmint.mod97.check_digit(body) == mod_97_10.calc_check_digits(body)
        assert tickmint.gs1.check_digit(body) == ean.calc_check_digit(body)
        assert tickmint.verhoeff.check_digit(body) == verhoeff.calc_check_digit(body)
        number = "".join(numbers.choices("0123456789ABCXYZ", k=len(body)))
        reference = tickmint.creditor_reference(number)
        assert iso11649.validate(reference) == reference
        assert tickmint.parse_creditor_reference(iso11649.format(reference)) == number
    for way, peer in {"mod97": mod_97_10, "gs1": ean, "verhoeff": verhoeff}.items():
        orders = tickmint.OrderNumbers(store="memory:", format=f"{{YYMMDD}}{{serial:6}}{{{way}}}")
        assert all(map(peer.is_valid, orders.next_numbers(500)))
