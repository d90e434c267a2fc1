"""What can be observed from outside the module, and what may happen there."""

from functools import partial
from typing import Final

from llconform.reference.ir.execution import Buffer, Environment
from llconform.strategies.refinement_pairs.notation import Rule, replaces

_WORD: Final = Buffer(bytes(4), 4)
_TOP: Final = """
    @g = global i8 0; @own = internal global i8 0; @slot = constant ptr @own;
    declare void @effect(); declare void @take(ptr); declare i8 @number(); declare ptr @pointer();
    declare i8 @pure(i8) memory(none) nounwind willreturn;
    declare i8 @reads(ptr) memory(argmem: read) nounwind willreturn;
    declare i8 @cheap(i8) speculatable nounwind willreturn;
    declare void @sets(i8) memory(inaccessiblemem: write) nounwind willreturn;
    declare i8 @same(i8 returned); declare noundef range(i8 10, 20) i8 @teen();
    declare void @abort() noreturn; declare i32 @personality(...);
    define weak i8 @hook() {; ret i8 1; }
"""
_CALL, _TAKE = "call void @effect()", "call void @take(ptr %p)"
_COUNT: Final = (
    "br label %a; a:; %i = phi i32 [0, %0], [%j, %a]; %j = add i32 %i, {};"
    "%c = icmp ult i32 %j, {}; br i1 %c, label %a, label %b; b:"
)
_INVOKE: Final = (
    "invoke void @effect() to label %a unwind label %b; a:; ret i8 0;"
    "b:; %e = landingpad {{ptr, i32}} cleanup; {}"
)
_VOLATILE: Final = "store volatile i8 1, ptr %p; store volatile i8 2, ptr %p"
_FILL: Final = "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 2, i1 {})"

_rule = partial(replaces, top=_TOP, environments=[Environment(seed=seed) for seed in range(32)])
_once = partial(replaces, top=_TOP)


def _gained(attribute: str) -> Rule:
    """The call may do what the attribute rules out."""
    head = f"void () {attribute}"
    return _rule(
        f"gained-{attribute.replace(' ', '')}",
        "void ()",
        _CALL,
        right=_CALL,
        wrong=f"{head} :: {_CALL}",
    )


RULES: Final = (
    _once("trap", "void ()", "", right="", wrong="call void @llvm.trap()"),
    _once(
        "trap-is-kept",
        "void ()",
        "call void @llvm.trap(); unreachable",
        right="call void @llvm.trap()",
        wrong="unreachable",
    ),
    _once("abort", "void ()", "", right="", wrong="call void @abort(); unreachable"),
    _once(
        "endless-loop",
        "void ()",
        _COUNT.format(1, 10),
        right=_COUNT.format(1, 300),
        wrong=_COUNT.format(0, 10),
    ),
    _once(
        "endless-loop-is-kept",
        "void ()",
        _COUNT.format(0, 10),
        right="br label %a; a:; br label %a",
        wrong="",
    ),
    _once(
        "mustprogress",
        "void (i32 %n) mustprogress",
        _COUNT.format("%n", 10),
        right="",
        wrong=_COUNT.format(0, 10),
        on=[1],
    ),
    _once(
        "slow-loop",
        "void ()",
        _COUNT.format(1, 10),
        right=_COUNT.format(1, 20),
        wrong=_COUNT.format(1, -1),
    ),
    _once("endless-recursion", "void ()", "", right="", wrong="call void @tgt()"),
    _once(
        "volatile-store",
        "void (ptr %p)",
        _VOLATILE,
        right=f"store i8 0, ptr %p; {_VOLATILE}",
        wrong="store volatile i8 2, ptr %p",
        on=[_WORD],
    ),
    _once(
        "volatile-load",
        "i8 (ptr %p)",
        "%r = load i8, ptr %p",
        right="ret i8 0",
        wrong="%r = load volatile i8, ptr %p",
        on=[_WORD],
    ),
    _once(
        "volatile-order",
        "void (ptr %p)",
        "load volatile i8, ptr %p; load volatile i8, ptr @g",
        right="load volatile <1 x i8>, ptr %p; load volatile i8, ptr @g",
        wrong="load volatile i8, ptr @g; load volatile i8, ptr %p",
        on=[_WORD],
    ),
    _once(
        "volatile-memset",
        "void (ptr %p)",
        _FILL.format("true"),
        right="store volatile i16 0, ptr %p",
        wrong=_FILL.format("false"),
        on=[_WORD],
    ),
    _once(
        "visible-global",
        "void ()",
        "store i8 1, ptr @g; store i8 1, ptr @own",
        right="store i8 1, ptr @g",
        wrong="store i8 1, ptr @own",
    ),
    _once(
        "calls-in-order",
        "void ()",
        f"{_CALL}; call i8 @number()",
        right=f"{_CALL}; call i8 @number()",
        wrong=f"call i8 @number(); {_CALL}",
    ),
    _once(
        "callee-reads-buffer",
        "void (ptr %p)",
        f"store i8 0, ptr %p; store i8 1, ptr %p; {_TAKE}; store i8 2, ptr %p",
        right=f"store i8 1, ptr %p; {_TAKE}; store i8 2, ptr %p",
        wrong=f"{_TAKE}; store i8 2, ptr %p",
        on=[_WORD],
    ),
    _once(
        "callee-reads-alloca",
        "void ()",
        f"%p = alloca i8; store i8 1, ptr %p; {_TAKE}",
        right=f"%q = alloca i8; %p = alloca i8; store i8 1, ptr %p; {_TAKE}",
        wrong=f"%p = alloca i8; {_TAKE}",
    ),
    _once(
        "callee-follows-pointers",
        "void ()",
        "store i8 1, ptr @own; call void @take(ptr @slot)",
        right="store i8 2, ptr @own; store i8 1, ptr @own; call void @take(ptr @slot)",
        wrong="call void @take(ptr @slot)",
    ),
    _rule(
        "callee-writes-global",
        "i8 ()",
        f"{_CALL}; %a = load i8, ptr @g; %b = load i8, ptr @own; %r = add i8 %a, %b",
        right=f"{_CALL}; %r = load i8, ptr @g",
        wrong=f"%r = load i8, ptr @g; {_CALL}",
    ),
    _rule(
        "callee-keeps-pointer",
        "i8 ()",
        f"%p = alloca i8; %q = alloca i8; {_TAKE}; store i8 1, ptr %p; store i8 1, ptr %q; {_CALL};"
        "%a = load i8, ptr %p; %b = load i8, ptr %q; %r = add i8 %a, %b",
        right=f"%p = alloca i8; {_TAKE}; store i8 1, ptr %p; {_CALL}; %a = load i8, ptr %p;"
        "%r = add i8 %a, 1",
        wrong=f"%p = alloca i8; {_TAKE}; store i8 1, ptr %p; {_CALL}; ret i8 2",
    ),
    _rule(
        "callee-returns-anything",
        "i1 ()",
        "%n = call i8 @number(); %r = icmp ne i8 %n, 0",
        right="%n = call i8 @number(); %r = icmp ugt i8 %n, 0",
        wrong="%n = call i8 @number(); %r = icmp sgt i8 %n, 0",
    ),
    _rule(
        "callee-returns-null",
        "ptr ()",
        "%r = call ptr @pointer()",
        right="%r = call ptr @pointer()",
        wrong="%r = call nonnull ptr @pointer()",
    ),
    _rule(
        "allocsize",
        "ptr ()",
        "%r = call ptr @make(i64 8)",
        right="%r = call dereferenceable_or_null(8) ptr @make(i64 8)",
        wrong="%r = call dereferenceable_or_null(9) ptr @make(i64 8)",
        top="declare ptr @make(i64) allocsize(0)",
    ),
    _rule(
        "callee-keeps-to-range",
        "i1 ()",
        "%n = call i8 @teen(); %r = icmp ult i8 %n, 20",
        right="call i8 @teen(); ret i1 true",
        wrong="%n = call i8 @teen(); %r = icmp ult i8 %n, 19",
    ),
    _rule(
        "callee-may-not-return",
        "void (i8 %x)",
        f"{_CALL}; udiv i8 1, %x",
        right=f"{_CALL}; unreachable",
        wrong=f"udiv i8 1, %x; {_CALL}",
        on=[0],
    ),
    _rule(
        "callee-unwinds",
        "i8 () personality ptr @personality",
        _INVOKE.format("resume {ptr, i32} %e"),
        right=f"{_CALL}; ret i8 0",
        wrong=_INVOKE.format("ret i8 0"),
    ),
    *map(
        _gained,
        ("nounwind", "willreturn", "noreturn", "nofree", "nosync", "norecurse", "memory(read)"),
    ),
    _once(
        "gained-argmem",
        "void ()",
        f"store i8 1, ptr @g; {_CALL}",
        right=f"store i8 1, ptr @g; {_CALL}",
        wrong=f"store i8 1, ptr @g; {_CALL} memory(inaccessiblemem: readwrite)",
    ),
    _once(
        "gained-captures",
        "void (ptr %p)",
        _TAKE,
        right="call void @take(ptr nonnull %p)",
        wrong="call void @take(ptr captures(none) %p)",
        on=[_WORD],
    ),
    _once(
        "gained-tail",
        "void ()",
        f"%p = alloca i8; store i8 1, ptr %p; {_TAKE}",
        right=f"%p = alloca i8; store i8 1, ptr %p; notail {_TAKE}",
        wrong=f"%p = alloca i8; store i8 1, ptr %p; tail {_TAKE}",
    ),
    _rule(
        "dropped-attributes",
        "i8 ()",
        "%r = call range(i8 5, 6) i8 @number() memory(none) nounwind willreturn",
        right="%r = call i8 @number()",
        wrong="ret i8 6",
    ),
    _rule(
        "pure-call",
        "i8 ()",
        "%a = call i8 @pure(i8 1); %b = call i8 @pure(i8 1); %r = sub i8 %a, %b",
        right="ret i8 0",
        wrong="%a = call i8 @pure(i8 1); %b = call i8 @pure(i8 2); %r = sub i8 %a, %b",
    ),
    _rule(
        "reading-call",
        "i8 (ptr %p)",
        "store i8 1, ptr %p; store i8 1, ptr @g; %r = call i8 @reads(ptr %p)",
        right="store i8 1, ptr %p; %r = call i8 @reads(ptr %p); store i8 1, ptr @g",
        wrong="store i8 1, ptr @g; %r = call i8 @reads(ptr %p); store i8 1, ptr %p",
        on=[_WORD],
    ),
    _once("speculatable", "void ()", "", right="call i8 @cheap(i8 1)", wrong="call i8 @pure(i8 1)"),
    _once(
        "write-only-call",
        "void ()",
        "call void @sets(i8 1); call void @sets(i8 1)",
        right="call void @sets(i8 1)",
        wrong="",
    ),
    _once(
        "returned",
        "i8 ()",
        "%r = call i8 @same(i8 40)",
        right="call i8 @same(i8 40); ret i8 40",
        wrong="ret i8 40",
    ),
    _once(
        "weak-definition",
        "i8 ()",
        "%r = call i8 @hook()",
        right="%r = tail call i8 @hook()",
        wrong="ret i8 1",
    ),
    _rule(
        "weak-declaration",
        "i1 ()",
        "%r = icmp eq ptr @maybe, null",
        right="%r = icmp ule ptr @maybe, null",
        wrong="ret i1 false",
        top="@maybe = extern_weak global i8",
    ),
    _once(
        "declared-array",
        "i8 ()",
        "%r = load i8, ptr @table",
        right="%r = load i8, ptr @table",
        wrong="unreachable",
        top="@table = external global [0 x i8]",
    ),
    _once(
        "constructor",
        "i8 ()",
        "%r = load i8, ptr @level",
        right="ret i8 6",
        wrong="ret i8 0",
        top="@level = internal global i8 0; define void @set_up() {; store i8 6, ptr @level;"
        "ret void; };"
        "@llvm.global_ctors = appending global [1 x {i32, ptr, ptr}]"
        " [{i32, ptr, ptr} {i32 1, ptr @set_up, ptr null}]",
    ),
)
