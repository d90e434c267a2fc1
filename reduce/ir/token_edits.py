"""Edits of printed text, which reach the long tail of keywords and fields without a rule each."""

import re
from collections.abc import Iterable, Iterator

from llconform.cases.ir_text.keywords import RANKS, plainer
from llconform.cases.ir_text.tokens import NAME, PARENTHESES, STRING, sites, substitute
from llconform.cases.shrinking import deletions, nearer_zero
from llconform.reference.ir.model import (
    DOUBLE,
    FLOAT,
    I8,
    I32,
    I64,
    ArrayType,
    FloatType,
    FunctionType,
    IntType,
    NamedStructType,
    PointerType,
    StructType,
    Type,
    VectorType,
)
from llconform.reference.ir.model.attribute_table import ATTRIBUTES
from llconform.reference.ir.model.calling_conventions import CALLING_CONVENTIONS
from llconform.reference.ir.model.globals import SANITIZER_FLAGS, Linkage
from llconform.reference.ir.model.opcodes import INLINE_ASM_FLAGS, OPCODES
from llconform.reference.ir.printer import InexpressibleError, print_type


def _keyword(words: Iterable[str]) -> str:
    return rf" (?:{'|'.join(words)})\b(?!:)(?:{PARENTHESES}|=\d+)?"


_FLAGS = _keyword([*{flag: 0 for row in OPCODES.values() for flag in row.flags}, "fast"])
_CONVENTIONS = _keyword([*filter(str.isidentifier, CALLING_CONVENTIONS), r"cc\d+|riscv_vls_cc"])
_ATTRIBUTES = _keyword(name for name in ATTRIBUTES if name != "align")
_MODIFIERS = _keyword(
    [
        *(linkage for linkage in Linkage if linkage is not Linkage.EXTERNAL),
        *INLINE_ASM_FLAGS[:-1],
        "dso_local|hidden|protected|dllimport|dllexport|thread_local|(?:local_)?unnamed_addr",
        "externally_initialized|volatile|weak|syncscope|(?:must|no)?tail|distinct|inrange",
        'dso_local_equivalent|no_cfi|unwind(?= ")',
    ]
)
_ZERO = r"(?<= )(?:null|false|0\.0+e\+00|0x[HRKLM]0+)(?![\w.])"
_FIELD = rf"\w+: (?:{PARENTHESES}|\{{.*?\}}|[^,()\n])+"

#: What may be left out: everywhere at once, or else in one place at a time.
_OPTIONAL = (
    r"^(?:module asm|source_filename|target \w+) .*\n",
    r"^!_+ = .*\n",
    r"^    #dbg_.*\n",
    r",? !_+ !\d+",
    r"(?<!attributes) #\d+",
    _ATTRIBUTES,
    _FLAGS,
    _CONVENTIONS,
    _MODIFIERS,
    rf",? (?:section|partition|code_model|gc) {STRING}|,? comdat(?! [a-z]+$)(?:\(.*?\))?",
    rf", (?:{'|'.join(SANITIZER_FLAGS)})",
    r",? addrspace\(\d+\)",
    r",? align \d+",
    r' \[ ".* \]',
    r"\n {10}(?:cleanup|catch .*|filter .*)",
)
#: What may be left out in one place at a time.
_PARTS = (
    rf"(?:[{{\"\w]|\) )( {STRING}(?:={STRING})?)(?=[ ,)])",
    rf"={STRING}",
    rf", {_FIELD}",
    rf"(?<=\(){_FIELD}(?:, )?",
    r"\(\w+(?:dynamic|exec)\)|\(sync\)",
    r" \| \w+",
    r"(?<=: )\w+ \| ",
    r"(?:!\{|!DIExpression\()(.+)[})]$",
    r"(?<=!\{)[^,\n]+, ",
    r", [^,\n{}()]+(?=[,})])",
    r"(?<=\()[^,\n()]+, ",
    r"(?<=\()\w+ (?=\w+[ )])",
    r", \.\.\.|\.\.\.",
    r"alloca [^,\n]*(, i\d+ [^,\n]*)",
    r"getelementptr .*(, [^,\n]+)$",
    r"pad within \S+ \[(.+)\]",
)


def global_edits(text: str) -> Iterator[str]:
    """Without everything of one kind."""
    for pattern in _OPTIONAL:
        yield substitute(pattern, "", text)
    for field in dict.fromkeys(site.text for site in sites(r"(?<=[( ])(\w+): ", text)):
        one = rf"(?={field}: ){_FIELD}"
        yield substitute(rf", {one}|(?<=\(){one}(?:, )?", "", text)


def local_edits(text: str) -> Iterator[str]:
    for pattern in (*_OPTIONAL, *_PARTS):
        for site in sites(pattern, text):
            yield site.replaced("")
    yield from _simpler_metadata(text)
    yield from _plainer_keywords(text)
    yield from _simpler_literals(text)
    yield from _simpler_names(text)


def _simpler_metadata(text: str) -> Iterator[str]:
    for site in sites(r"^!\d+ = (.*)", text):
        yield site.replaced("!{}")
    # A node is easier to look at alone, in a list of its own.
    definitions = "".join(site.text for site in sites(r"^!\d+ = .*\n", text))
    for site in sites(r"^(!\d+) = ", text):
        yield f"!n = !{{{site.text}}}\n{definitions}"
    for site in sites(r"(?:: |[{,] ?)(!\d+)", text):
        yield site.replaced("null")


def _plainer_keywords(text: str) -> Iterator[str]:
    for site in sites(r"attributes #\d+ = \{ (.*) \}", text):
        yield site.replaced("nounwind")
    for site in sites(r"(?<![\w%@!#])[a-zA-Z]\w*", text):
        if site.text in RANKS:
            yield from map(site.replaced, plainer(site.text))
    for site in sites(r"\b(?:undef|poison)\b|splat \(.*?\)", text):
        yield site.replaced("zeroinitializer")
    for site in sites(r"(?<=\n {10})(?:catch|filter) .*", text):
        yield site.replaced("cleanup")
    for site in sites(r"atomic .*", text):
        yield site.replaced(re.sub(r"atomic (.*) \w+,", r"\1,", site.text))
    for site in sites(r"^@\S+ = (.*(?:global|constant) \S+) .*", text):
        yield text[: site.start] + f"external {site.text}" + text[text.index("\n", site.end) :]


def _simpler_literals(text: str) -> Iterator[str]:
    for site in sites(r"(?<![\w%@!#.+-])-?\d{1,100}(?![\w.:])", text):
        number = int(site.text)
        boundaries = [0, 1, -1, 1 << number.bit_length() >> 1, *nearer_zero(number)]
        # A few steps of the search are enough, as each success starts it again.
        yield from (site.replaced(str(other)) for other in boundaries[:8])
    for site in sites(r"(?<= )(?:-?\d\.\d+e[-+]\d+|0x\w+|true)", text):
        yield from map(site.replaced, ("zeroinitializer", "1.0"))
    for site in sites(r'datalayout = "(_*)"', text):
        yield from (site.replaced("-".join(rest)) for rest in deletions(site.text.split("-")))
    for site in sites(rf"\[\d+ x i8\] c{STRING}", text):
        for rest in deletions(_characters(site.text.partition('"')[2][:-1])):
            yield site.replaced(f'[{len(rest)} x i8] c"{"".join(rest)}"')
    for site in sites(r'(?<![%@$c])(?<!layout = )(?<!triple = )"(_+)"(?!:)', text):
        yield from map(site.replaced, _simpler_strings(site.text))


def _characters(string: str) -> list[str]:
    return re.findall(r"\\\\|\\..|.", string)


def _simpler_strings(string: str) -> Iterator[str]:
    yield from ("a", " ")
    yield from map("".join, deletions(_characters(string)))


def _simpler_names(text: str) -> Iterator[str]:
    names = dict.fromkeys(site.text for site in sites(rf"[%@$]{NAME}|!_+", text))
    for name in names:
        sigil, body = name[0], name[1:]
        if body.startswith("llvm.") or (body.isdigit() and sigil != "@"):
            continue
        others = [letter for letter in "fghabc" if sigil + letter not in names][:1]
        if body[0] == '"':
            others += [f'"{rest}"' for rest in _simpler_strings(body[1:-1]) if rest]
        old = re.escape(body)
        mention = re.compile(rf"(?<={re.escape(sigil)}){old}(?![-\w$.])|^{old}(?=:)", re.MULTILINE)
        yield from (mention.sub(other.replace("\\", r"\\"), text) for other in others)


def type_edits(text: str, types: Iterable[Type], version: int) -> Iterator[str]:
    """With a simpler type wherever one of `types` stands."""
    # This zero suits every type.
    untyped = substitute(_ZERO, "zeroinitializer", text)
    for type in types:
        try:
            old = re.escape(print_type(type, version))
            simpler = [print_type(other, version) for other in _simpler_types(type)]
        except InexpressibleError:
            continue
        if isinstance(type, NamedStructType) and not type.name:
            old = r"%\d+"
        mention = re.compile(rf"(?<![\w%@!.\"]){old}(?![-\w$.]| = )")
        for new in simpler:
            replacement = new.replace("\\", r"\\")
            yield mention.sub(replacement, untyped)
            yield mention.sub(replacement, text)


def _simpler_types(type: Type) -> Iterator[Type]:
    if isinstance(type, FunctionType):
        return
    yield I32
    yield from type.subtypes
    match type:
        case IntType():
            yield from (I8, I64, IntType(2), IntType(65), IntType(128))
        case FloatType():
            yield from (FLOAT, DOUBLE)
        case PointerType(address_space, pointee):
            yield PointerType(0, pointee)
            yield PointerType(address_space, pointee and I8)
        case ArrayType(element, count):
            yield from (ArrayType(element, fewer) for fewer in (1, 2, count // 2))
        case VectorType(element, count, scalable):
            yield VectorType(element, count)
            yield from (VectorType(element, fewer, scalable) for fewer in (1, 2))
        case NamedStructType():
            yield StructType(type.elements, type.packed)
        case StructType(elements, packed):
            yield StructType(elements)
            yield StructType([I32], packed)
            yield from (StructType(fewer, packed) for fewer in deletions(elements))
