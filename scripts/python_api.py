"""Writes the API reference of the installed wheel: python_api.py FOLDER."""

import sys
from pathlib import Path

import django
import pdoc
from django.conf import settings

MODULES = ["codes", "pydantic", "sqlalchemy", "rest_framework", "django"]
DJANGO = ["admin", "invoices", "operations", "urls"]

# A module that defines a model can be imported only in a project.
settings.configure(INSTALLED_APPS=["django.contrib.contenttypes"])
django.setup()
pdoc.render.configure(docformat="google", show_source=False)
pdoc.pdoc(
    "tickmint",
    *(f"tickmint.{name}" for name in MODULES),
    *(f"tickmint.django.{name}" for name in DJANGO),
    output_directory=Path(sys.argv[1]),
)
