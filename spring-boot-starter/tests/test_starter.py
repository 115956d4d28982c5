"""Runs the Java tests and the code in docs/spring.md, as a project outside the checkout."""

import os
import re
import shutil
from pathlib import Path

import pytest
from rig.process import PASSWORD, free_port, run

HERE = Path(__file__).parent
PAGE = (HERE.parents[1] / "docs/spring.md").read_text()
SPRING = "beans.factory.annotation boot.test.context context.annotation data.jpa.repository http"
SPRING += " web.bind.annotation"
PACKAGES = "dev.tickmint dev.tickmint.spring jakarta.persistence jakarta.validation java.time"
PACKAGES += " java.util org.junit.jupiter.api"
IMPORTS = [
    *(f"{name}.*" for name in PACKAGES.split()),
    *(f"org.springframework.{name}.*" for name in SPRING.split()),
    "static org.junit.jupiter.api.Assertions.*",
]
# Where Boot 3 has the test slices.
BOOT_3_PACKAGES = {
    "boot.data.jpa.test.autoconfigure": "boot.test.autoconfigure.orm.jpa",
    "boot.webmvc.test.autoconfigure": "boot.test.autoconfigure.web.servlet",
}


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def add_docs(test):
    head = "package app;\n" + "".join(f"import {name};\n" for name in IMPORTS)
    for code in blocks("java"):
        name = re.search(r"^(?:class|interface) (\w+)", code, re.MULTILINE)[1]
        (test / f"java/app/{name}.java").write_text(head + code)
    _, properties, key_generators = blocks("yaml")
    (test / "resources").mkdir()
    (test / "resources/schema.sql").write_text(*blocks("sql"))
    (test / "resources/documented.yml").write_text(properties)
    (test / "resources/key-generators.yml").write_text(key_generators)


@pytest.mark.timeout(900)
@pytest.mark.parametrize("boot", ["boot3", "boot4"])
def test_the_starter_in_a_project(boot, postgres, mysql, jdbc_url, tmp_path):
    project = shutil.copytree(HERE / "project", tmp_path / "project")
    add_docs(project / "src/test")
    if boot == "boot3":
        for file in project.rglob("*.java"):
            for new, old in BOOT_3_PACKAGES.items():
                file.write_text(file.read_text().replace(new, old))
    environment = {
        **{name: value for name, value in os.environ.items() if not name.startswith("TICKMINT_")},
        "TICKMINT_STATE_DIR": str(tmp_path / "state"),
        "TICKMINT_TIMEOUT": "60s",
        "POSTGRES_URL": jdbc_url(postgres, postgres.new_store()),
        "MYSQL_URL": jdbc_url(mysql, mysql.new_store()),
        "DATABASE_PASSWORD": PASSWORD,
        "CLOSED_PORT": str(free_port()),
    }
    run("mvn", "--batch-mode", "--quiet", "-P", boot, "test", cwd=project, env=environment)
    assert (project / "target/surefire-reports/app.NewYearTest.txt").exists()
