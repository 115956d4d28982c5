"""Forks, signals and exits, each in an interpreter of its own."""

import os
import signal
import subprocess
import sys
from textwrap import dedent

import pytest


def start(code, tmp_path):
    command = [sys.executable, "-c", "import os, time, tickmint\n" + dedent(code)]
    env = {**os.environ, "TICKMINT_STATE_DIR": str(tmp_path)}
    return subprocess.Popen(
        command, cwd=tmp_path, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def run(code, tmp_path):
    process = start(code, tmp_path)
    output, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    return output.split()


@pytest.mark.parametrize(
    "draw",
    [
        "tickmint.Snowflake(worker=7).next_id",
        "tickmint.Snowflake(store='ids.db').next_id",
        "tickmint.Segments(store='ids.db').next_id",
        "tickmint.OrderNumbers(store='ids.db', format='{serial:9}').next_number",
    ],
)
def test_a_pre_forking_server_never_repeats(draw, tmp_path):
    code = f"""
        import multiprocessing
        draw = {draw}
        def serve(_=None): return [draw() for _ in range(20_000)]
        values = serve()
        with multiprocessing.get_context("fork").Pool(4) as pool:
            work = pool.map_async(serve, range(8))
            print(*values, *serve(), *sum(work.get(), []))
    """
    assert len(set(run(code, tmp_path))) == 200_000


def test_a_child_is_refused_what_it_cannot_share(tmp_path):
    code = """
        parent = os.getpid()
        generators = [
            tickmint.Segments(store="memory:"),
            tickmint.Snowflake(worker=1, exclusive=True),
            tickmint.Snowflake(worker=lambda: 2 + (os.getpid() != parent), exclusive=True),
        ]
        for ids in generators: ids.next_id()
        if os.fork():
            os.wait()
        else:
            for ids in generators:
                try: print(ids.next_id() >> 12 & 1023)
                except tickmint.TickmintError as error: print(error.code)
    """
    assert run(code, tmp_path) == ["store_unsafe", "worker_in_use", "3"]


@pytest.mark.parametrize("options", ["store=Stuck()", "store='memory:', clock=Stuck().reserve"])
def test_ctrl_c_interrupts_a_wait(options, tmp_path):
    code = f"""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        class Stuck:
            def reserve(self, *_):
                print("waiting", flush=True)
                time.sleep(600)
        try: tickmint.Snowflake({options}, timeout_ms=600_000).next_id()
        except KeyboardInterrupt: print("interrupted")
    """
    process = start(code, tmp_path)
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=30) == ("interrupted\n", "")
    assert process.returncode == 0


@pytest.mark.parametrize(
    "busy", ["tickmint.Segments(store=Busy()).warm", "tickmint.Hlc(clock=Busy().reserve).now"]
)
def test_the_interpreter_exits_cleanly_during_a_callback(busy, tmp_path):
    code = f"""
        import threading
        entered = threading.Event()
        class Busy:
            def reserve(self, *_):
                entered.set()
                while True: time.sleep(0.001)
        class SlowExit:
            def __del__(self, sleep=time.sleep): sleep(0.1)
        time.slow_exit = SlowExit()
        threading.Thread(target={busy}, daemon=True).start()
        entered.wait()
    """
    process = start(code, tmp_path)
    assert process.communicate(timeout=30) == ("", "")
    assert process.returncode == 0


def test_importing_loads_nothing_heavy(tmp_path):
    assert not {"asyncio", "datetime"} & set(run("import sys; print(*sys.modules)", tmp_path))
