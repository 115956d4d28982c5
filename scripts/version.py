"""Checks that everything has the version of Cargo.toml, or sets one: version.py [NEW]."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]
POM = r"<artifactId>tickmint</artifactId>\s*<version>"
STARTER = r"<artifactId>tickmint-spring-boot-starter</artifactId>\s*<version>"
# What stands before the version in each file. The wheel takes Cargo's.
PLACES = {
    "Cargo.toml": r'(?:\n|path = "\w+", )version = "',
    "package.json": r'"version": "',
    "package-lock.json": r'"name": "tickmint",\s*"version": "',
    "bindings-uniffi/jvm/pom.xml": POM,
    "tests/jvm/pom.xml": POM,
    "bench/jvm/pom.xml": POM,
    "spring-boot-starter/pom.xml": STARTER,
    "spring-boot-starter/tests/project/pom.xml": STARTER,
    "examples/shop/spring/pom.xml": STARTER,
    "docs/spring.md": STARTER,
    "docs/jvm.md": r"tickmint[-:]",
    "examples/deploy/Dockerfile": r"tickmint:",
    "examples/deploy/deployment.yml": r"tickmint:",
    "examples/deploy/statefulset.yml": r"tickmint:",
}

current = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
wanted = sys.argv[1] if sys.argv[1:] else current
if not re.fullmatch(r"\d+\.\d+\.\d+", wanted):
    sys.exit("A version is three numbers, such as 1.2.0, which all the ecosystems write alike")
for name, before in PLACES.items():
    text = (ROOT / name).read_text()
    changed, count = re.subn(rf"({before})\d+\.\d+\.\d+", rf"\g<1>{wanted}", text)
    if count == 0 or (changed != text and not sys.argv[1:]):
        sys.exit(f"{name} does not have the version {current}")
    if changed != text:
        (ROOT / name).write_text(changed)
if wanted != current:
    for crate in (".", "bench/rust", "fuzz"):
        subprocess.run(["cargo", "update", "--workspace"], cwd=ROOT / crate, check=True)
