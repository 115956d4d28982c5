"""Writes the code of a page as a program: doc_code.py java|swift PAGE FOLDER."""

import re
import sys
from pathlib import Path

language, page, folder = sys.argv[1:]
blocks = re.findall(rf"^```{language}\n(.*?)^```", Path(page).read_text(), re.MULTILINE | re.DOTALL)
lines = "".join(blocks).splitlines(keepends=True)
imports = "".join(line for line in lines if line.startswith("import "))
body = "".join(line for line in lines if not line.startswith("import "))
if language == "java":
    body = f"final class Docs {{ static void run() throws Exception {{\n{body}}} }}"
Path(folder, "Docs.java" if language == "java" else "main.swift").write_text(imports + body)
