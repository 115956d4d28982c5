"""TypeScript's types of options, error codes, figures and counters."""

from .declarations import HEADER, KINDS, Declarations, Named, Option, camel, comment

TYPES = {
    "Whole": "number",
    "Millis": "number",
    "Id": "Id",
    "Stamp": "Id",
    "Switch": "boolean",
    "Text": "string",
    "Path": "string",
    "Zone": "string",
    "Layout": "Layout | string",
    "Format": "OrderFormat | string",
    "Store": "string | Store",
    "Worker": "number | { start: number; end: number } | (() => number | PromiseLike<number>)",
    "Clock": "Clock",
    "Fields": "Record<string, number>",
}
IMPORTS = """\
import type { Clock, Store } from "../callbacks.js";
import type { Layout } from "../layout.js";
import type { OrderFormat } from "../orders.js";
import type { Id } from "../id.js";
"""


def doc(text: str, indent: str = "") -> str:
    line = f"{indent}/** {text} */\n"
    return (
        line if len(line) <= 101 else f"{indent}/**\n{comment(text, f'{indent} * ')}{indent} */\n"
    )


def interface(about: str, head: str, members: list[tuple[str, str]]) -> str:
    body = "".join(f"{doc(meaning, '  ')}  {member};\n" for meaning, member in members)
    return f"\n{doc(about)}export interface {head} {{\n{body}}}\n"


def union(about: str, name: str, codes: list[Named]) -> str:
    body = "\n".join(f'{doc(code.meaning, "  ")}  | "{code.name}"' for code in codes)
    return f"\n{doc(about)}export type {name} =\n{body};\n"


def members(options: list[Option]) -> list[tuple[str, str]]:
    return [(each.doc, f"{camel(each.name)}?: {TYPES[each.form]}") for each in options]


def options(declarations: Declarations) -> str:
    common = [option for option in declarations.options if option.is_common]
    text = f"// {HEADER}\n{IMPORTS}"
    text += interface("The options that every generator takes.", "Options", members(common))
    for kind in KINDS:
        own = [option for option in declarations.options_of(kind) if not option.is_common]
        text += interface(
            f"The options of `{kind}`.", f"{kind}Options extends Options", members(own)
        )
    return text


def reports(declarations: Declarations) -> str:
    facts = [("The option, argument or field at fault.", "readonly field?: string")]
    facts += [(one.meaning, f"readonly {camel(one.name)}?: number") for one in declarations.figures]
    counters = [(one.meaning, f"{camel(one.name)}: number") for one in declarations.counters]
    return "".join(
        [
            f"// {HEADER}\n",
            union("The kind of a failure, in every language.", "ErrorCode", declarations.codes),
            union("What health reports although no call fails.", "Concern", declarations.concerns),
            interface("What an error or a finding is about. Few apply to each.", "Facts", facts),
            # A type, unlike an interface, may be given where a record of numbers is expected.
            interface("Counters since the generator was made.", "Stats", counters).replace(
                "interface Stats", "type Stats ="
            ),
        ]
    )


def files(declarations: Declarations) -> dict[str, str]:
    return {
        "bindings-node/src/declared/options.ts": options(declarations),
        "bindings-node/src/declared/reports.ts": reports(declarations),
    }
