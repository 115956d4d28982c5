"""Python and Node processes that draw values and print them, one a line."""

import json
import re
import subprocess
import sys
from pathlib import Path

PYTHON = """
import json, sys, time, tickmint
kind, options, plan = json.loads(sys.argv[1])
if "clock_offset_ms" in plan:
    options["clock"] = lambda: time.time() * 1000 + plan["clock_offset_ms"]
make = lambda: getattr(tickmint, kind)(**options)
ids, method = make(), "next_number" if kind == "OrderNumbers" else "next_id"
for _ in range(plan["count"]):
    try:
        print(getattr(make() if plan.get("fresh") else ids, method)())
    except tickmint.TickmintError as error:
        print(error.code)
"""

NODE = """
const [kind, options, plan] = JSON.parse(process.argv[1]);
if ("clock_offset_ms" in plan) options.clock = () => Date.now() + plan.clock_offset_ms;
const make = () => new (require("tickmint")[kind])(options);
const ids = make(), method = kind === "OrderNumbers" ? "nextNumber" : "nextString";
for (let n = 0; n < plan.count; n++) {
  let line;
  try { line = (plan.fresh ? make() : ids)[method](); } catch (error) { line = error.code; }
  require("node:fs").writeSync(1, `${line}\\n`);
}
"""

LANGUAGES = ["python", "node"]


class Drawer:
    """Starts at once. `plan` has `count`, and may have `fresh` and `clock_offset_ms`."""

    started = 0

    def __init__(self, language, kind, options, **plan):
        Drawer.started += 1
        self.path = Path(f"drawn-{Drawer.started}.txt")
        command = [sys.executable, "-c", PYTHON] if language == "python" else ["node", "-e", NODE]
        if language == "node":
            options = {
                re.sub("_(.)", lambda m: m[1].upper(), name): value
                for name, value in options.items()
            }
        with self.path.open("w") as output:
            self.process = subprocess.Popen(
                [*command, json.dumps([kind, options, plan])], stdout=output
            )

    def lines(self):
        # A kill may cut the last line short.
        return self.path.read_text().split("\n")[:-1]

    def finish(self):
        assert self.process.wait(timeout=200) == 0
        return self.lines()

    def kill(self):
        self.process.kill()
        self.process.wait()
        return self.lines()
