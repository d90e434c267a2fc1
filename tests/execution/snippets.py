"""Running a few lines of IR as the body of `@main`."""

from llconform.reference.ir.execution import POISON, Ending, Unknown, UnknownKind, run
from llconform.reference.ir.reader import read_module
from llconform.reference.ir.verifier import verify


def module_of(type, body, parameters="", top="", version=22):
    """Instructions are separated by `;`. Unless the last is a `ret`, `%r` is returned."""
    lines = [line.strip() for line in body.split(";")]
    if not lines[-1].startswith(("ret", "br", "unreachable")):
        lines.append(f"ret {type} %r")
    text = f"{top}\ndefine {type} @main({parameters}) {{\n" + "\n".join(lines) + "\n}\n"
    module = read_module(text, version)
    assert not verify(module, version)
    return module


def plain(value):
    """Poison and unknowns as words, so that tables can spell them."""
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, Unknown):
        return {UnknownKind.UNDEF: "undef", UnknownKind.POISON: "perhaps poison"}.get(
            value.kind, "unknown"
        )
    return "poison" if value is POISON else value


def outcome(type, body, top="", version=22):
    """The `plain` result, or else `undefined` or `undecided`."""
    (trace,) = run(module_of(type, body, top=top, version=version), "main", version=version).traces
    return plain(trace.result) if trace.ending is Ending.RETURNED else trace.ending.value
