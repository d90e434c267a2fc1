import pytest
from execution.snippets import module_of

from llconform.reference.ir.execution import Buffer, refines, run

TOP = """
@g = global i8 0
@h = global i8 0
@own = internal global i8 0
@pointer = global ptr null
declare void @outside(i8)
declare void @elsewhere(i8)
"""
CALL, DONE = "call void @outside(i8 1)", "ret i8 0"
FROZEN = "%c = freeze i1 poison; br i1 %c, label %a, label %b; a: ret i8 {}; b: ; ret i8 {}"
NAN_BITS = "%n = fdiv half 0.0, 0.0; %i = bitcast half %n to i16; %r = trunc i16 %i to i8"

PAIRS = [
    ("ret i8 1", "ret i8 1", "yes"),
    ("ret i8 1", "ret i8 2", "no result"),
    ("unreachable", "ret i8 2", "yes"),
    ("ret i8 poison", "unreachable", "no undefined"),
    ("ret i8 poison", "ret i8 undef", "yes"),
    ("ret i8 undef", "ret i8 7", "yes"),
    ("ret i8 undef", "%r = freeze i8 poison", "yes"),
    ("ret i8 undef", "ret i8 poison", "no result"),
    ("ret i8 7", "ret i8 undef", "no result"),
    ("%r = add i8 %x, 1", "%r = add nsw i8 %x, 1", "no result"),
    ("%r = add nsw i8 %x, 1", "%r = add i8 %x, 1", "yes"),
    ("%r = or i8 undef, 1", "ret i8 3", "yes"),
    ("%r = or i8 undef, 1", "ret i8 2", "no result"),
    ("%r = mul i8 undef, undef", "ret i8 0", "yes"),
    ("%r = add nsw i8 undef, 1", "ret i8 poison", "yes"),
    ("%r = freeze i8 poison", "ret i8 0", "yes"),
    ("%r = freeze i8 poison", "ret i8 poison", "no result"),
    ("ret i8 0", "%r = freeze i8 poison", "no result"),
    ("ret i8 0", "%f = freeze i8 poison; %r = and i8 %f, 0", "yes"),
    ("ret i8 0", "%f = freeze i8 poison; %r = sub i8 %f, %f", "inconclusive undecided"),
    (NAN_BITS, "ret i8 1", "inconclusive result"),
    ("ret i8 0", NAN_BITS, "inconclusive undecided"),
    ("ret i8 1", FROZEN.format(1, 1), "yes"),
    ("ret i8 1", FROZEN.format(1, 2), "no result"),
    (FROZEN.format(1, 2), "ret i8 1", "yes"),
    (FROZEN.format(1, 2), "ret i8 3", "no result"),
    (
        "%c = freeze i1 poison; br i1 %c, label %a, label %b; a: unreachable; b: ; ret i8 1",
        "ret i8 2",
        "yes",
    ),
    (DONE, "br label %a; a: ; br label %a", "no termination"),
    ("br label %a; a: ; br label %a", "unreachable", "inconclusive undecided"),
    (f"store i8 1, ptr @g; {DONE}", DONE, "no memory"),
    (f"store i8 1, ptr %p; {DONE}", DONE, "no memory"),
    (f"store i8 1, ptr @own; {DONE}", DONE, "yes"),
    (f"store i8 poison, ptr @g; {DONE}", DONE, "yes"),
    (f"store i1 true, ptr @g; {DONE}", f"store i8 3, ptr @g; {DONE}", "yes"),
    (f"store i1 true, ptr @g; {DONE}", f"store i8 2, ptr @g; {DONE}", "no memory"),
    (f"store ptr @g, ptr @pointer; {DONE}", f"store ptr @g, ptr @pointer; {DONE}", "yes"),
    (f"store ptr @g, ptr @pointer; {DONE}", f"store ptr @h, ptr @pointer; {DONE}", "no memory"),
    (
        f"store ptr @g, ptr @pointer; {DONE}",
        f"store ptr @own, ptr @pointer; {DONE}",
        "inconclusive memory",
    ),
    (f"{CALL}; {DONE}", f"{CALL}; {DONE}", "yes"),
    (f"{CALL}; {DONE}", DONE, "no calls"),
    (DONE, f"{CALL}; {DONE}", "no calls"),
    (f"{CALL}; {DONE}", f"call void @outside(i8 2); {DONE}", "no calls"),
    (f"{CALL}; {DONE}", f"call void @elsewhere(i8 1); {DONE}", "no calls"),
    (f"store i8 1, ptr @g; {CALL}; {DONE}", f"{CALL}; store i8 1, ptr @g; {DONE}", "no calls"),
    (f"{CALL}; {DONE}", f"br label %a; a: {CALL}; br label %a", "no calls"),
]


@pytest.mark.parametrize(("source", "target", "expected"), PAIRS)
def test_verdict(source, target, expected):
    before, after = (
        run(module_of("i8", body, "i8 %x, ptr %p", TOP), "main", [127, Buffer(b"\0")], fuel=200)
        for body in (source, target)
    )
    found = refines(after, before)
    assert f"{found.verdict} {found.aspect}".strip() == expected
    assert bool(found.why) == (expected != "yes")
