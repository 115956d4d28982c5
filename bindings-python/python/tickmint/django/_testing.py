"""Tells a run of tests from any other process.

A wrong yes would write values from an empty store to a real database. So what a shell or a staging
site may also have, such as `mail.outbox` or the test environment by itself, does not count.
"""

import sys

from django.db import connections


def test_run() -> int | None:
    """The number of this worker of a parallel run, 0 in any other run of tests, and else None."""
    runner = sys.modules.get("django.test.runner")
    worker: int = getattr(runner, "_worker_id", 0)
    # pytest imports modules of tests, which may make objects, before it sets up the environment.
    if "pytest_django.plugin" in sys.modules:
        return worker
    utils = sys.modules.get("django.test.utils")
    if not hasattr(getattr(utils, "_TestState", None), "saved_data"):
        return None
    return worker if runner or _has_test_database() else None


def _has_test_database() -> bool:
    database = connections["default"].settings_dict
    name = str(database["NAME"])
    return name == database["TEST"]["NAME"] or name.startswith(("test_", "file:memorydb_"))
