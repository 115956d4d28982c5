"""Prints a row for one store: stores.py RUST_BENCHMARK NAME URL."""

import subprocess
import sys
import time

import tickmint

rust, name, url = sys.argv[1:]
cells = subprocess.check_output([rust, url], text=True).strip()
orders = tickmint.OrderNumbers(store=url, format="{YYMMDDHH}{serial:10}{luhn}")
orders.warm()
start, count = time.perf_counter(), 0
while (seconds := time.perf_counter() - start) < 3:
    for _ in range(1000):
        orders.next_number()
    count += 1000
print("store", name, cells, f"{count / seconds / 1e6:.2f}", sep="\t", flush=True)
