"""Python's keyword signatures and their docstrings, its figures, and the types of its codes."""

import json

from .declarations import HEADER, KINDS, Declarations, Named, Option, comment

PACKAGE = "bindings-python/python/tickmint/_generated"
TYPES = {
    "Whole": "int",
    "Millis": "int",
    "Id": "int | str",
    "Stamp": "int | str",
    "Switch": "bool",
    "Text": "str",
    "Path": "str | PathLike[str]",
    "Layout": "Layout | str",
    "Format": "OrderFormat | str",
    "Zone": "str | ZoneInfo",
    "Store": "str | PathLike[str] | Store | Engine",
    "Worker": "int | range | Callable[[], int]",
    "Clock": "Callable[[], float]",
    "Fields": "dict[str, int]",
}
#: The import that each name in those types needs, in the order in which the linter wants them.
IMPORTS = {
    "Callable": "from collections.abc import Callable\n",
    "PathLike": "from os import PathLike\n",
    "Self": "from typing import Self, type_check_only\n",
    "ZoneInfo": "from zoneinfo import ZoneInfo\n",
}
CONFIGURE = "Sets up the generator behind `next_id`, and returns it."


def arguments(options: list[Option], indent: str = "") -> str:
    """The section of a docstring that describes the options."""
    entries = (
        f"{indent}    {each.name}:\n{comment(each.doc, indent + ' ' * 8)}" for each in options
    )
    return f"{indent}Args:\n{''.join(entries)}"


def function(head: str, options: list[Option], returns: str, summary: str, indent: str) -> str:
    """A function of a stub that takes the options as keywords. `head` ends before the star."""
    inner = indent + "    "
    keywords = (f"{inner}{each.name}: {TYPES[each.form]} | None = None,\n" for each in options)
    return (
        f"{indent}def {head}\n{inner}*,\n{''.join(keywords)}{indent}) -> {returns}:\n"
        f'{inner}"""{summary}\n\n{arguments(options, inner)}{inner}"""\n'
    )


def stub(body: str, own_imports: str = "") -> str:
    """A stub with the imports that `body` needs."""
    standard = "".join(line for name, line in IMPORTS.items() if name in body)
    values = [name for name in ("Engine", "Layout", "OrderFormat", "Store") if f"{name} |" in body]
    own_imports += f"from .._values import {', '.join(values)}\n"
    return f"# {HEADER}\n\n{standard}\n{own_imports}\n{body}"


def constructors(declarations: Declarations) -> str:
    summary = "Checks the options, and connects to nothing. None stands for an option's default."
    classes = (
        f"@type_check_only\nclass {kind}Options:\n"
        + function("__new__(\n        cls,", declarations.options_of(kind), "Self", summary, "    ")
        for kind in KINDS
    )
    return stub("\n".join(classes))


def docstrings(declarations: Declarations) -> str:
    """Macros for the doc comments of the classes. CPython reads a signature at the start of one."""
    signatures, sections = {}, {}
    for kind in KINDS:
        options = declarations.options_of(kind)
        keywords = ", ".join(f"{each.name}=None" for each in options)
        signatures[kind], sections[kind] = f"{kind}(*, {keywords})\n--\n", arguments(options)
    text = f"//! {HEADER}\n"
    for name, texts in {"signature": signatures, "arguments": sections}.items():
        text += f"\nmacro_rules! {name} {{\n"
        for kind, each in texts.items():
            lines = (json.dumps(line, ensure_ascii=False) for line in each.splitlines(True))
            body = "".join(f"        {line},\n" for line in lines)
            text += f"    ({kind}) => {{ concat!(\n{body}    ) }};\n"
        text += "}\n"
    return text


def figures(declarations: Declarations) -> str:
    text = f'''"""{HEADER}"""


class Figures:
    """The numbers in a message. Each is None where it does not apply."""
'''
    for each in declarations.figures:
        text += f'\n    {each.name}: int | None = None\n    """{each.meaning}"""\n'
    return text


def literal(name: str, codes: list[Named]) -> str:
    lines = (f'{comment(each.meaning, "    # ")}    "{each.name}",\n' for each in codes)
    return f"\n{name}: TypeAlias = Literal[\n{''.join(lines)}]\n"


def files(declarations: Declarations) -> dict[str, str]:
    configure = function(
        "configure(", declarations.options_of("Snowflake"), "Snowflake", CONFIGURE, ""
    )
    return {
        "bindings-python/src/generated.rs": docstrings(declarations),
        f"{PACKAGE}/__init__.py": f'"""{HEADER}"""\n',
        f"{PACKAGE}/constructors.pyi": constructors(declarations),
        f"{PACKAGE}/configure.pyi": stub(configure, "from .._native import Snowflake\n"),
        f"{PACKAGE}/figures.py": figures(declarations),
        f"{PACKAGE}/codes.py": f'"""{HEADER}"""\n\nfrom typing import Literal, TypeAlias\n'
        + literal("ErrorCode", declarations.codes)
        + literal("Concern", declarations.concerns),
    }
