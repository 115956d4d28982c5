"""The Spring Boot starter's properties that take a plain value."""

from .declarations import HEADER, KINDS, Declarations, Option, camel, comment
from .jvm import RENAMED, TYPES

FOLDER = "spring-boot-starter/src/generated/java/dev/tickmint/spring"
# A property that is not given is null, and leaves the default to the core.
BOXED = {"long": "Long", "boolean": "Boolean"}


def method_name(option: Option) -> str:
    return RENAMED.get(option.name, camel(option.name.removesuffix("_ms")))


def bean_property(option: Option) -> str:
    name, kind = method_name(option), BOXED.get(TYPES[option.form], TYPES[option.form])
    suffix = name[0].upper() + name[1:]
    # Editors show this comment as plain text.
    text = comment(option.doc.replace("`", "'"), "   * ")
    return (
        f"  /**\n{text}   */\n"
        f"  private {kind} {name};\n\n"
        f"  public {kind} get{suffix}() {{\n    return {name};\n  }}\n\n"
        f"  public void set{suffix}({kind} {name}) {{\n    this.{name} = {name};\n  }}\n\n"
    )


def properties(name: str, owner: str, builder: str, options: list[Option]) -> str:
    names = map(method_name, options)
    return (
        f"/** The options of {owner} that take a plain value. */\n"
        f"public abstract class {name} {{\n"
        f"{''.join(map(bean_property, options))}"
        f"  {name}() {{}}\n\n"
        f"  void applyTo(dev.tickmint.{builder} builder) {{\n"
        + "".join(f"    if ({each} != null) builder.{each}({each});\n" for each in names)
        + "  }\n}\n"
    )


def files(declarations: Declarations) -> dict[str, str]:
    plain = [each for each in declarations.options if each.form in TYPES and each.name != "name"]
    parts = {"PlainCommon": ("all generators", "Options<?>", [o for o in plain if o.is_common])}
    for kind in KINDS:
        own = [option for option in plain if kind in option.kinds and not option.is_common]
        parts[f"Plain{kind}"] = (kind, f"{kind}.Builder", own)
    top = f"// {HEADER}\npackage dev.tickmint.spring;\n\n"
    return {f"{FOLDER}/{name}.java": top + properties(name, *part) for name, part in parts.items()}
