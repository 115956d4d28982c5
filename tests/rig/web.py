"""A web application under its server, and many clients at once."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

from .process import eventually, free_port


def request(port, method, path, body=None):
    """Returns the status and the JSON of the answer."""
    with contextlib.closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request(method, path, body, {"content-type": "application/json"})
        answer = connection.getresponse()
        return answer.status, json.loads(answer.read())


def post_many(port, path, count):
    with ThreadPoolExecutor(16) as threads:
        answers = list(threads.map(lambda _: request(port, "POST", path, "{}"), range(count)))
    assert {status for status, _ in answers} <= {200, 201}
    return [body for _, body in answers]


@contextlib.contextmanager
def serving(command):
    """Runs a Python module, with `{port}` filled in, and gives the port."""
    port = free_port()
    arguments = [sys.executable, "-m", *command.format(port=port).split()]
    process = subprocess.Popen(arguments, start_new_session=True)
    try:
        eventually(lambda: socket.create_connection(("127.0.0.1", port)).close() is None)
        yield port
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
