"""What attributes and metadata leave undefined, or make poison."""

from typing import Final

from llconform.reference.ir.execution import POISON, UNDEF, Buffer, Environment, Reference
from llconform.strategies.refinement_pairs.notation import Rule, replaces, undefined

_WORD: Final = Buffer(bytes(4), 4)
_APART: Final = (_WORD, _WORD)
_SAME: Final = (_WORD, Reference(0))
_IF: Final = "br i1 %c, label %a, label %b; a:; {}; br label %b; b:"
_GLOBAL: Final = "@g = global i8 0; declare void @outside(); declare void @free(ptr)"
_TYPES: Final = (
    '!0 = !{!"root"}; !1 = !{!"char", !0, i64 0}; !2 = !{!"int", !1, i64 0};'
    '!3 = !{!"float", !1, i64 0}; !4 = !{!"pair", !2, i64 0, !2, i64 4};'
    "!5 = !{!1, !1, i64 0}; !6 = !{!2, !2, i64 0}; !7 = !{!3, !3, i64 0};"
    "!8 = !{!4, !2, i64 0}; !9 = !{!4, !2, i64 4}; !10 = !{!2, !2, i64 0, i64 1}"
)
_SCOPE: Final = '!0 = !{!"domain"}; !1 = !{!"scope", !0}; !2 = !{!1}'
_SCOPED: Final = "store i8 1, ptr %p, !alias.scope !2; {} load i8, ptr %q, !noalias !2"
_DECLARE: Final = "call void @llvm.experimental.noalias.scope.decl(metadata !2);"
_KEEPS: Final = (
    "@kept = internal global ptr null;"
    "define void @keep(ptr {} %p) {{; store ptr %p, ptr @kept; ret void; }}"
)


def _breaks(name: str, of_function: str, of_pointer: str, body: str, *, version: int = 22) -> Rule:
    """The body, which is run only on request, breaks the attributes."""
    head = f"void (i1 %c, ptr {of_pointer} %p) {of_function}"
    return undefined(name, head, _IF.format(body), [1, _WORD], [0, _WORD], _GLOBAL, version=version)


def _tagged(name: str, first: int, right: int, wrong: int) -> Rule:
    body = f"store i32 1, ptr %p, !tbaa !{first}; %r = load i32, ptr %p{{}}"
    right_body, wrong_body = (body.format(f", !tbaa !{tag}") for tag in (right, wrong))
    return replaces(
        name,
        "i32 (ptr %p)",
        body.format(""),
        right=right_body,
        wrong=wrong_body,
        on=[_WORD],
        top=_TYPES,
    )


def _written_first(attribute: str) -> Rule:
    """The attribute holds if the pointer is read only after it is written."""
    head, store, load = f"i8 (ptr {attribute} %p)", "store i8 0, ptr %p", "%r = load i8, ptr %p"
    right, wrong = f"{head} :: {store}; {load}", f"{head} :: {load}; {store}"
    return replaces(
        attribute.partition("(")[0],
        "i8 (ptr %p)",
        f"{load}; {store}",
        right=right,
        wrong=wrong,
        on=[_WORD],
    )


def _kept(name: str, attribute: str, use: str) -> Rule:
    body = f"call void @keep(ptr %p); %q = load ptr, ptr @kept; {_IF.format(use)}"
    return undefined(
        name, "void (i1 %c, ptr %p)", body, [1, _WORD], [0, _WORD], _KEEPS.format(attribute)
    )


RULES: Final = (
    undefined("noundef-poison", "void (i8 noundef %x)", "", [POISON], [0]),
    undefined("noundef-undef", "void (<2 x i8> noundef %x)", "", [(0, UNDEF)], [(0, 0)]),
    undefined("noundef-result", "noundef i8 (i8 %x)", "ret i8 %x", [POISON], [0]),
    undefined(
        "noundef-metadata",
        "i8 (ptr %p)",
        "%r = load i8, ptr %p, !noundef !{}",
        [Buffer(b"\0", undef=(0,))],
        [_WORD],
    ),
    undefined(
        "dereferenceable", "void (ptr dereferenceable(4) %p)", "", [Buffer(bytes(3))], [_WORD]
    ),
    undefined(
        "dereferenceable-or-null", "void (ptr dereferenceable_or_null(8) %p)", "", [_WORD], [0]
    ),
    undefined(
        "byval",
        "void (ptr %p)",
        "call void @take(ptr byval(i32) %p)",
        [0],
        [_WORD],
        "declare void @take(ptr byval(i32))",
    ),
    undefined("sret", "void (ptr sret(i64) %p)", "", [_WORD], [Buffer(bytes(8))]),
    undefined("returned", "i8 (i8 returned %x)", "ret i8 1", [2], [1]),
    undefined("noreturn", "void (i1 %c) noreturn", _IF.format("call void @llvm.trap()"), [0], [1]),
    _breaks("memory-none", "memory(none)", "", "store i8 0, ptr %p"),
    _breaks("memory-read", "memory(read)", "", "store i8 0, ptr @g"),
    _breaks("memory-argmem", "memory(argmem: readwrite)", "", "store i8 0, ptr @g"),
    _breaks("memory-not-argmem", "memory(readwrite, argmem: read)", "", "store i8 0, ptr %p"),
    _breaks("old-readnone", "readnone", "", "load i8, ptr @g", version=15),
    _breaks("old-readonly", "readonly", "", "store i8 0, ptr %p", version=15),
    _breaks("old-writeonly", "writeonly", "", "load i8, ptr %p", version=15),
    _breaks("old-argmemonly", "argmemonly", "", "load i8, ptr @g", version=15),
    _breaks("old-inaccessiblememonly", "inaccessiblememonly", "", "load i8, ptr %p", version=15),
    _breaks("readonly", "", "readonly", "store i8 0, ptr %p"),
    _breaks("readnone", "", "readnone", "load i8, ptr %p"),
    _breaks("initializes-volatile", "", "initializes((0, 1))", "store volatile i8 0, ptr %p"),
    _breaks("nofree", "nofree", "", "call void @free(ptr %p)"),
    _breaks("nofree-argument", "", "nofree", "call void @free(ptr %p)"),
    _breaks("nosync", "nosync", "", "store atomic i8 0, ptr %p release, align 1"),
    _breaks("nosync-fence", "nosync", "", "fence seq_cst"),
    _breaks("norecurse", "norecurse", "", "call void @src(i1 false, ptr %p)"),
    _breaks("willreturn", "willreturn", "", "call void @llvm.trap()"),
    *map(_written_first, ("writeonly", "initializes((0, 1))")),
    undefined(
        "noalias",
        "void (ptr noalias %p, ptr %q)",
        "store i8 0, ptr %p; load i8, ptr %q",
        _SAME,
        _APART,
    ),
    undefined(
        "noalias-store-after-load",
        "void (ptr noalias %p, ptr %q)",
        "load i8, ptr %p; store i8 0, ptr %q",
        _SAME,
        [_WORD, Reference(0, 1)],
    ),
    undefined(
        "noalias-at-call",
        "void (ptr %p, ptr %q)",
        "call void @both(ptr noalias %p, ptr %q)",
        _SAME,
        _APART,
        "define void @both(ptr %p, ptr %q) {; store i8 0, ptr %p; store i8 0, ptr %q; ret void; }",
    ),
    undefined("scoped-noalias", "void (ptr %p, ptr %q)", _SCOPED.format(""), _SAME, _APART, _SCOPE),
    replaces(
        "scope-declaration",
        "void (ptr %p, ptr %q)",
        "store i8 1, ptr %p",
        right=_DECLARE + _SCOPED.format(_DECLARE),
        wrong=_DECLARE + _SCOPED.format(""),
        on=_SAME,
        top=_SCOPE,
    ),
    undefined(
        "invariant-load-then-store",
        "void (ptr %p, ptr %q)",
        "load i8, ptr %p, !invariant.load !{}; store i8 1, ptr %q",
        _SAME,
        _APART,
    ),
    undefined(
        "store-then-invariant-load",
        "void (ptr %p, ptr %q)",
        "store i8 1, ptr %q; load i8, ptr %p, !invariant.load !{}",
        _SAME,
        _APART,
    ),
    _tagged("tbaa-scalars", 6, right=5, wrong=7),
    _tagged("tbaa-constant", 6, right=6, wrong=10),
    _tagged("tbaa-fields", 8, right=6, wrong=9),
    replaces(
        "captures-none",
        "void (ptr %p)",
        "store ptr %p, ptr @kept",
        right="void (ptr readnone %p) :: store ptr %p, ptr @kept",
        wrong="void (ptr captures(none) %p) :: store ptr %p, ptr @kept",
        on=[_WORD],
        top="@kept = global ptr null",
    ),
    _kept("captures-address", "captures(address)", "load i8, ptr %q"),
    _kept("captures-read-provenance", "captures(address, read_provenance)", "store i8 0, ptr %q"),
    replaces(
        "captures-result",
        "ptr (ptr %p)",
        "ret ptr %p",
        right="ptr (ptr captures(ret: address, provenance) %p) :: ret ptr %p",
        wrong="ptr (ptr captures(none) %p) :: ret ptr %p",
        on=[_WORD],
    ),
    replaces(
        "dead-on-return",
        "void (ptr dead_on_return %p, ptr %q)",
        "store i8 1, ptr %p; store i8 1, ptr %q",
        right="store i8 1, ptr %q",
        wrong="store i8 1, ptr %p",
        on=_APART,
    ),
    replaces(
        "dead-on-unwind",
        "void (ptr dead_on_unwind noalias %p, ptr noalias %q)",
        "store i8 1, ptr %p; store i8 1, ptr %q; call void @outside()",
        right="store i8 1, ptr %q; call void @outside(); store i8 1, ptr %p",
        wrong="store i8 1, ptr %p; call void @outside(); store i8 1, ptr %q",
        on=_APART,
        top=_GLOBAL,
        environments=[Environment(seed=seed) for seed in range(32)],
    ),
    replaces(
        "byval-is-a-copy",
        "i8 (ptr byval(i8) %p)",
        "store i8 1, ptr %p; ret i8 1",
        right="ret i8 1",
        wrong="%r = load i8, ptr %p",
        on=[_WORD],
    ),
)
