"""Lines like those of `examples.txt`, for each row of the reference's tables."""

from collections.abc import Iterator
from typing import Final

from llconform.cases.ir_text.language import feature_of_attribute
from llconform.reference.ir.model import dwarf
from llconform.reference.ir.model.attribute_table import ATTRIBUTES, Payload, Place
from llconform.reference.ir.model.calling_conventions import CALLING_CONVENTIONS
from llconform.reference.ir.model.debug_info import NODE_KINDS, Field, FieldType, NodeKind

_PAYLOADS: Final = {
    Payload.NONE: "",
    Payload.TYPE: "(i8)",
    Payload.ALIGNMENT: "(4)",
    Payload.BYTES: "(1)",
    Payload.ALLOC_KIND: '("free")',
    Payload.ALLOC_SIZE: "(1)",
    Payload.CAPTURES: "(address)",
    Payload.MEMORY: "(read)",
    Payload.FLOAT_CLASSES: "(nan)",
    Payload.UNWIND_TABLE: "",
    Payload.VSCALE_RANGE: "(1,2)",
    Payload.RANGE: "(i8 0, 2)",
    Payload.RANGE_LIST: "((0, 1))",
}
_SUBJECTS: Final = {"nofpclass": "float"} | dict.fromkeys(
    ("allocalign", "noext", "range", "signext", "zeroext"), "i8"
)
#: What makes a node sound, beside the fields that its table requires.
_SOUND: Final = {
    "DICompileUnit": {"language": "1"},
    "DICompositeType": {"tag": "1", "baseType": "!3"},
    "DIDerivedType": {"tag": "15"},
    "DIFixedPointType": {"encoding": "13"},
    "DIGenericSubrange": {"count": "1", "lowerBound": "1", "stride": "1"},
    "DIGlobalVariable": {"name": '"g"', "type": "!3"},
    "DIGlobalVariableExpression": {"var": "!4", "expr": "!DIExpression()"},
    "DIImportedEntity": {"tag": "8"},
    "DISubprogram": {"spFlags": "0"},
    "DISubrange": {"count": "1"},
}
#: Each mentions only those after it.
_OTHER_NODES: Final = {
    "!4": '!DIGlobalVariable(name: "g", type: !3)',
    "!3": "!DIBasicType()",
    "!2": "distinct !DISubprogram(unit: !5)",
    "!5": "distinct !DICompileUnit(language: 1, file: !1)",
    "!1": '!DIFile(filename: "a", directory: "")',
}
#: What a field of that name refers to, where that is not a type.
_REFERENTS: Final = {
    **dict.fromkeys(("file", "scope", "entity"), "!1"),
    **dict.fromkeys(("types", "elements", "templateParams", "annotations", "nodes"), "!{}"),
    **dict.fromkeys(("enums", "retainedTypes", "globals", "imports", "macros"), "!{}"),
    **dict.fromkeys(("retainedNodes", "thrownTypes"), "!{}"),
    **dict.fromkeys(("stringLengthExpression", "stringLocationExpression"), "!DIExpression()"),
    **dict.fromkeys(("dataLocation", "associated", "allocated", "expr"), "!DIExpression()"),
    "inlinedAt": "!DILocation(scope: !2)",
    "value": "i8 1",
    "var": "!4",
    "DISubprogram.type": "!DISubroutineType(types: null)",
    "DICommonBlock.declaration": "!4",
}
_DIGITS: Final = {"CSK_SHA1": 40, "CSK_SHA256": 64}
_MEMBER: Final = "!DIDerivedType(tag: 13, baseType: null)"
#: The other fields without which a field is invalid, or is not printed.
_COMPANIONS: Final[dict[str, dict[str, str]]] = {
    "checksum": {"checksumkind": "CSK_MD5", "checksum": f'"{"0" * 32}"'},
    "upperBound": {"count": ""},
    "sourceLanguageName": {"language": ""},
    "sourceLanguageVersion": {"language": "", "sourceLanguageName": "1"},
    "atomGroup": {"scope": "!6"},
    "atomRank": {"scope": "!6", "atomGroup": "1"},
    "getter": {"setter": '"a"'},
    "setter": {"getter": '"a"'},
    "numerator": {"kind": "2", "numerator": "-1", "denominator": "-3"},
    "denominator": {"kind": "2", "numerator": "-1", "denominator": "-3"},
    "unit": {"unit": "!5", "spFlags": "8"},
    "DICompositeType.discriminator": {"tag": "51", "discriminator": _MEMBER},
    "DIGlobalVariable.declaration": {"declaration": _MEMBER},
    "DISubprogram.declaration": {
        "declaration": "!DISubprogram(spFlags: 0)",
        "unit": "!5",
        "spFlags": "8",
    },
}


def written_attribute(name: str) -> tuple[str, str]:
    """The attribute with a payload, and a type that it suits."""
    return name + _PAYLOADS[ATTRIBUTES[name].payload], _SUBJECTS.get(name, "i8*")


def _attributes(version: int) -> Iterator[str]:
    for name, kind in ATTRIBUTES.items():
        written, type = written_attribute(name)
        uses = {
            Place.FUNCTION: (
                f"declare void @h() {written}",
                f"define void @h() {written} {{ ret void }}",
                f"call void @f() {written}",
            ),
            Place.PARAMETER: (
                f"declare void @h(T {written})",
                f"define void @h(T {written} %0) {{ ret void }}",
                f"declare void @h(T) ; call void @h(T {written} %a)",
            ),
            Place.RESULT: (f"declare {written} T @h()", f"declare T @h() ; call {written} T @h()"),
        }
        types = f"{type} i32" if name in ("noundef", "inreg") else type
        for place, fragments in uses.items():
            if version in kind.versions and kind.allowed(place, version):
                feature = feature_of_attribute(name, place)
                # LLVM takes a call with `jumptable` for a function, and reads what is not there.
                usable = fragments[:2] if name == "jumptable" else fragments
                yield from (f"{feature} {types} => {each}" for each in usable)


def _conventions(version: int) -> Iterator[str]:
    for keyword, convention in CALLING_CONVENTIONS.items():
        if version in convention.versions and convention.number:
            yield f"calling-convention declare {keyword} void @h()"
            yield f"calling-convention define {keyword} void @h() {{ ret void }}"
            yield f"calling-convention call {keyword} void @f()"


def plain_value(field: Field) -> str:
    match field.type:
        case FieldType.STRING:
            return '"a"'
        case FieldType.BOOL:
            return "false" if field.default else "true"
        case FieldType.METADATA:
            return {"scope": "!2", "file": "!1"}[field.name] if field.nonempty else "null"
        case FieldType.METADATA_LIST:
            return "{null}"
    return "1"


def least_fields(kind: NodeKind) -> dict[str, str]:
    required = {name: plain_value(field) for name, field in kind.fields.items() if field.required}
    return required | _SOUND.get(kind.name, {})


def node_definitions(kind: str, fields: dict[str, str], distinct: bool = True) -> str:
    """Of the node, as `!0`, and of those that it refers to."""
    written = ", ".join(f"{name}: {value}" for name, value in fields.items() if value)
    text = f"!0 = {'distinct ' * distinct}!{kind}({written})"
    keyed = {"!6": "distinct !DISubprogram(unit: !5, keyInstructions: true)"}
    for name, node in (keyed | _OTHER_NODES).items():
        text += f" {name} = {node}" * (name in text)
    return text


def _values(kind: NodeKind, field: Field) -> Iterator[dict[str, str]]:
    name, qualified = field.name, f"{kind.name}.{field.name}"
    value = plain_value(field)
    if field.type is FieldType.METADATA and not field.nonempty:
        value = _REFERENTS.get(qualified) or _REFERENTS.get(name, "!3")
    companions = _COMPANIONS.get(qualified) or _COMPANIONS.get(name, {})
    if name.startswith("ptrAuth"):
        companions = {"tag": "DW_TAG_LLVM_ptrauth_type", "ptrAuthKey": "1"}
    yield {name: value} | companions
    if name == "checksumkind":
        yield from ({name: each, "checksum": f'"{"0" * size}"'} for each, size in _DIGITS.items())
    elif name == "kind":
        yield {name: "2"} | _COMPANIONS["numerator"]
    elif field.names and (name != "flags" or kind.name == "DISubroutineType"):
        is_few = name == "tag" and kind.name != "GenericDINode"
        names = _TAGS.get(kind.name, "").split() if is_few else field.names
        for each in names:
            definition = _COMPANIONS["unit"] if each == "DISPFlagDefinition" else companions
            yield definition | {name: f"DW_TAG_{each}" if is_few else each}


_TAGS: Final = {
    "DIBasicType": "unspecified_type",
    "DIDerivedType": "typedef const_type member reference_type inheritance friend",
    "DICompositeType": "structure_type union_type class_type enumeration_type",
    "DITemplateValueParameter": "GNU_template_parameter_pack",
    "DIImportedEntity": "imported_module",
}


def _debug_nodes(version: int) -> Iterator[str]:
    for kind in NODE_KINDS.values():
        least = least_fields(kind)
        if kind.name == "DILabel":
            least["file"] = "!1"  # LLVM would print a null one as it cannot read it.
        fields = (field for field in kind.fields.values() if version in field.versions)
        changes = (change for field in fields for change in _values(kind, field))
        for change in ({}, *changes):
            # As a compile unit, a definition and a type with an identifier must be.
            distinct = kind.name in ("DICompileUnit", "DIAssignID") or not {
                "unit",
                "identifier",
            }.isdisjoint(change)
            text = node_definitions(kind.name, least | change, distinct)
            units = " !llvm.dbg.cu = !{!5}" * ("!5" in text)
            listing = "llvm.dbg.cu" if kind.name == "DICompileUnit" else "n"
            yield f"debug-node !{listing} = !{{!0}} {text}{units}"
    for name, number in dwarf.OPERATIONS.items():
        arguments = ", 1" * dwarf.OPERATION_ARGUMENTS.get(number, 0)
        before = "DW_OP_dup, " * (name == "DW_OP_swap")
        yield f"debug-node !n = !{{!DIExpression({before}{name}{arguments})}}"
        # LLVM reads more operations than its verifier allows in a node that is used.
        yield f"edge-case !0 = !DIExpression({name})"


def table_lines(version: int) -> Iterator[str]:
    for lines in (_attributes, _conventions, _debug_nodes):
        yield from lines(version)
