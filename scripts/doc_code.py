"""Writes the code of some pages as one program: doc_code.py java|swift FOLDER PAGE..."""

import re
import sys
from pathlib import Path

language, folder, *pages = sys.argv[1:]
imports = body = ""
for page in pages:
    text = Path(page).read_text("utf-8")
    blocks = re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    lines = "".join(blocks).splitlines(keepends=True)
    imports += "".join(line for line in lines if line.startswith("import "))
    statements = "".join(line for line in lines if not line.startswith("import "))
    # Pages use the same names, so the code of the earlier ones goes into a scope of its own.
    scope = "do {" if language == "swift" else "{"
    body = f"{scope}\n{body}}}\n{statements}" if body else statements
if language == "java":
    body = f"final class Docs {{ static void run() throws Exception {{\n{body}}} }}"
Path(folder, "Docs.java" if language == "java" else "main.swift").write_text(
    imports + body, "utf-8"
)
