"""Tables of operations: programs that apply each operation to one type, and keep every result.

Random programs leave most pairs of an operation and a type out of a short run, and a back end has
separate code for nearly each pair. A row is one operation on the parameters, and ends in the store
of its result to a variable of its own. Rows share nothing else, so a table can be split.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import chain, cycle
from typing import Final, TypeAlias, cast

from msgspec.structs import replace

from llconform.cases.codegen import Compilation, Program
from llconform.cases.codegen.compilation import in_parts
from llconform.reference.ir.execution import Datum, reals
from llconform.reference.ir.execution.values import filled, ones
from llconform.reference.ir.model import (
    DOUBLE,
    FALSE,
    FLOAT,
    FP128,
    HALF,
    I1,
    I32,
    VOID,
    AtomicRMW,
    CmpXchg,
    Compare,
    Constant,
    ExtractValue,
    FloatType,
    FunctionType,
    GlobalVariable,
    Instruction,
    IntType,
    Module,
    Ordering,
    Return,
    Store,
    Type,
    Value,
    VectorType,
    null_value,
)
from llconform.reference.ir.model.opcodes import (
    ATOMIC_OPERATIONS,
    FLOAT_PREDICATES,
    INTEGER_PREDICATES,
)
from llconform.strategies import numbers
from llconform.strategies.choices import Choices
from llconform.strategies.programs import Options
from llconform.strategies.programs.builder import ProgramBuilder
from llconform.strategies.programs.statements import STATEMENT_KINDS
from llconform.strategies.programs.type_pool import USUAL_INTEGERS, ProgramTypes
from llconform.strategies.type_pool import TypePool

#: The name of a table's function.
TABLE: Final = "operations"
_LANES: Final = (*USUAL_INTEGERS, FLOAT, DOUBLE)
#: The types of whole tables.
SCALARS: Final = (*_LANES, IntType(128))
VECTORS: Final = tuple(VectorType(each, 128 // each.primitive_bits) for each in _LANES)
UNUSUAL: Final = (IntType(24), FP128, HALF)
#: Conversions between vectors are to and from those of at most so many bits.
_WIDEST: Final = 256
#: How many values an operand takes, counting each lane's, and in how many inputs at least.
_VALUES: Final = 12
_LEAST_INPUTS: Final = 3
#: Of each variable, so that a table depends on nothing of a layout but its byte order.
_ALIGNMENT: Final = 16
_DIVISIONS: Final = ("udiv", "sdiv", "urem", "srem")
_SHIFTS: Final = ("shl", "lshr", "ashr")
#: The operations whose statements would choose one form, where a table has a row for each.
_ENUMERATED: Final = frozenset(
    (
        *_DIVISIONS,
        *_SHIFTS,
        *("icmp", "fcmp", "select", "trunc", "zext", "sext", "fptrunc", "fpext", "sitofp"),
        *("uitofp", "fptosi", "fptoui", "fptosi.sat", "fptoui.sat", "bitcast-float"),
        "bitcast-vector",
    )
)
#: Earlier back ends have no code for these on most types. Other programs still meet that crash.
_LOWERED_SINCE: Final = {"minimum": 19, "maximum": 19}
_OF_ANY_ELEMENT: Final = ("freeze", "extractelement", "insertelement", "shufflevector")

#: Its name, and what emits its operation.
_Row: TypeAlias = tuple[str, Callable[[], Value | None]]
#: Gives a parameter's next scalar, lane by lane and input by input.
_Source: TypeAlias = Callable[[Type], int]


@cache
def _chosen_operands(type: Type) -> list[list[int]]:
    """Three for each of the first inputs. They tell an operation from those that are like it."""
    bits = type.primitive_bits
    if not isinstance(type, FloatType):
        sign, mixed = 1 << (bits - 1), int("9e3779b97f4a7c15" * (1 + bits // 64), 16)
        rows = (
            *((mixed, mixed >> 3, mixed >> 5), (5, -3, 1), (-1, 1, bits - 1), (sign, sign, bits)),
            *((sign - 1, 2, 3), (0, sign - 1, 0), (-100, 7, -1), (6, 6, 2), (3, 20, 5)),
        )
        return [[each & ones(bits) for each in row] for row in rows]
    texts = (
        *("100/3 -7/10 23", "-5/2 3/2 1/3", "nan 2 1", "7/2 7/2 -1/7", "5/2 nan 1", "0 -0 1"),
        *("-17/10 -120 5", "9/4 201 -3", "27/10 1/9 -3/10"),
    )
    return [[_float(type, each) for each in text.split()] for text in texts]


def _float(type: Type, text: str) -> int:
    assert isinstance(type, FloatType)
    special = {"nan": reals.quiet_nan(type), "-0": 1 << (type.bits - 1)}
    return special.get(text) or reals.rounded(type, reals.exact(Fraction(text)))


def _next_operand(choices: Choices, chosen: Iterator[int], type: Type) -> int:
    number = next(chosen, None)
    return cast(int, numbers.datum(choices, type)) if number is None else number


class _OneType(ProgramTypes):
    def __init__(self, type: Type) -> None:
        vectors = [type] if isinstance(type, VectorType) else []
        TypePool.__init__(self, [type.scalar], vectors, (), scalar_weight=not vectors)
        self.word, self.lanes = I32, vectors[0].count if vectors else 1


class _TableBuilder(ProgramBuilder):
    guards = False

    def __init__(self, choices: Choices, options: Options, type: Type) -> None:
        super().__init__(choices, options, ())
        self.type, self.types = type, _OneType(type)
        self.parameters: dict[tuple[Type, object], tuple[Value, _Source]] = {}
        self._operands = 0

    def _parameter(self, type: Type, role: object, source: _Source) -> Value:
        return self.parameters.setdefault((type, role), (Value(type), source))[0]

    def value(self, type: Type) -> Value:
        """The rows share their first operands, and so on."""
        self._operands += 1
        chosen = iter([each[self._operands - 1] for each in _chosen_operands(type.scalar)])
        return self._parameter(type, self._operands, partial(_next_operand, self.choices, chosen))

    operand = value

    def below(self, type: Type, bound: int) -> Value:
        amounts = chain((1, bound - 1, 0), iter(partial(self.choices.below, bound), None))
        return self._parameter(type, f"below {bound}", lambda _: next(amounts) % bound)

    def divisor(self) -> Value:
        """Neither 0 nor -1."""

        def lane(scalar: Type) -> int:
            number = numbers.integer(self.choices, scalar.primitive_bits)
            return number if 0 < number < ones(scalar.primitive_bits) else 2

        return self._parameter(self.type, "divisor", lane)

    def convertible(self, type: Type) -> Value:
        """Floats that `i8` holds, and others that only some integers do."""
        texts = cycle(("100/3", "5/2", "-17/10", "255/2", "7/10", "3000000001", "-40000"))
        return self._parameter(type, "convertible", lambda it: _float(it, next(texts)))

    def poison_request(self) -> Constant:
        return FALSE

    def variable(self, name: str, initializer: Constant) -> GlobalVariable:
        variable = GlobalVariable(name, initializer.type, initializer, typed=self.typed)
        variable.align = _ALIGNMENT
        return self.module.add(variable)

    def add_row(self, name: str, write: Callable[[], Value | None]) -> None:
        self._operands = 0
        result = cast(Value, write())
        if result.type.scalar.primitive_bits % 8:
            result = self.cast("zext", result, _in_whole_bytes(result.type, self.type))
        variable = self.variable(f"of.{name}", null_value(result.type))
        self.emit(Store(result, variable, align=_ALIGNMENT))


def _in_whole_bytes(type: Type, like: Type) -> Type:
    bits = max(type.scalar.primitive_bits, like.scalar.primitive_bits * (type.scalar is not type))
    return type.with_scalar(IntType(max(8, 1 << (bits - 1).bit_length())))


def _statement_rows(b: _TableBuilder) -> Iterator[_Row]:
    type, is_float = b.type, isinstance(b.type.scalar, FloatType)

    def field(name: str, index: int) -> Value:
        extract = cast(ExtractValue, STATEMENT_KINDS[name].write(b, name))
        pair = extract.operands[0]
        extract.erase()
        return b.emit(ExtractValue(pair, [index]))

    for name, kind in STATEMENT_KINDS.items():
        if (
            not kind.is_operation
            or name in _ENUMERATED
            or max(kind.since, _LOWERED_SINCE.get(name, 0)) > b.version
            or not kind.needs <= b.options.features
            or (("float" in kind.needs) != is_float and name not in _OF_ANY_ELEMENT)
            or ("vector" in kind.needs and type.scalar is type)
            or (name == "ldexp" and type.scalar is not type)
            or (name == "bswap" and type.scalar.primitive_bits % 16)
        ):
            continue
        if name.endswith("with.overflow"):
            yield from ((f"{name}.{index}", partial(field, name, index)) for index in (0, 1))
        else:
            yield name, partial(kind.write, b, name)


def _choice_rows(b: _TableBuilder) -> Iterator[_Row]:
    type = b.type
    is_float = isinstance(type.scalar, FloatType)
    opcode, predicates = (
        ("fcmp", FLOAT_PREDICATES[1:-1]) if is_float else ("icmp", INTEGER_PREDICATES)
    )

    def compare(predicate: str) -> Value:
        return b.emit(Compare(opcode, predicate, b.value(type), b.value(type)))

    def select() -> Value:
        first, second = b.value(type), b.value(type)
        return b.select(b.below(type.with_scalar(I1), 2), first, second)

    yield from ((f"{opcode}.{each}", partial(compare, each)) for each in predicates)
    yield "select", select


def _integer_rows(b: _TableBuilder) -> Iterator[_Row]:
    """Most have other instructions for a constant than for a variable."""
    type, bits = b.type, b.type.scalar.primitive_bits

    def binary(opcode: str, right: Callable[[], Value | int]) -> Value:
        return b.binary(opcode, b.value(type), right())

    divisions = _DIVISIONS * ("division" in b.options.features)
    yield from ((each, partial(binary, each, b.divisor)) for each in divisions)
    yield from ((each, partial(binary, each, partial(b.below, type, bits))) for each in _SHIFTS)
    for opcodes, constant in (
        (divisions * (bits > 4), partial(b.pick, (3, 7, 8, 10, -3))),
        (_SHIFTS, partial(b.choices.between, 1, bits - 1)),
        (("add", "mul", "and", "or", "xor"), partial(b.choices.between, 3, 100)),
    ):
        yield from ((f"{each}.constant", partial(binary, each, constant)) for each in opcodes)


def _conversion_rows(b: _TableBuilder) -> Iterator[_Row]:
    type, scalar = b.type, b.type.scalar

    def convert(opcode: str, source: Type, result: Type) -> Value:
        value = b.convertible(source) if opcode in ("fptosi", "fptoui") else b.value(source)
        if opcode.endswith(".sat"):
            return b.intrinsic(opcode, result, [value], result, source)
        return b.cast(opcode, value, result)

    def rows(opcodes: str, source: Type, result: Type) -> Iterator[_Row]:
        for each in opcodes.split():
            yield f"{each}.{source.scalar}.{result.scalar}", partial(convert, each, source, result)

    for element in (*USUAL_INTEGERS, FLOAT, DOUBLE):
        other = type.with_scalar(element)
        if element is scalar or other.primitive_bits > max(_WIDEST, type.primitive_bits):
            continue
        narrow, wide = sorted((type, other), key=lambda each: each.primitive_bits)
        if isinstance(scalar, FloatType) and isinstance(element, IntType):
            if other.primitive_bits == type.primitive_bits:
                yield from (*rows("bitcast", type, other), *rows("bitcast", other, type))
            yield from rows("sitofp uitofp", other, type)
            yield from rows("fptosi fptoui", type, other)
            if "intrinsic" in b.options.features and element is I32:
                yield from rows("fptosi.sat fptoui.sat", type, other)
        elif isinstance(scalar, FloatType):
            yield from rows("fpext", narrow, wide)
            yield from rows("fptrunc", wide, narrow)
        elif isinstance(element, IntType):
            yield from rows("zext sext", narrow, wide)
            yield from rows("trunc", wide, narrow)


def _atomic_rows(b: _TableBuilder) -> Iterator[_Row]:
    type, order = b.type, Ordering.SEQ_CST
    size = b.layout.store_size(type)

    def update(name: str) -> Value:
        # One of the chosen operands, so that `cmpxchg` may succeed.
        variable = b.variable(f"by.{name}", b.number(type, 1 << type.primitive_bits - 1))
        if name != "cmpxchg":
            return b.emit(AtomicRMW(name, variable, b.value(type), order, align=size))
        exchange = CmpXchg(variable, b.value(type), b.value(type), order, order, align=size)
        return b.emit(ExtractValue(b.emit(exchange), [1]))

    names = [it for it, since in ATOMIC_OPERATIONS.items() if it[0] != "f" and b.version in since]
    yield from ((f"atomic.{each}", partial(update, each)) for each in (*names, "cmpxchg"))


def _rows(b: _TableBuilder) -> list[_Row]:
    rows = [*_statement_rows(b), *_choice_rows(b), *_conversion_rows(b)]
    if isinstance(b.type.scalar, IntType):
        rows += _integer_rows(b)
    if b.type in USUAL_INTEGERS and "atomic" in b.options.features:
        rows += _atomic_rows(b)
    return rows


def generate_table(
    choices: Choices, options: Options, type: Type, most_rows: int | None = None
) -> tuple[Module, list[list[Datum]]]:
    """All the rows for a type, or some of them at random; and inputs."""
    b = _TableBuilder(choices, options, type)
    rows = _rows(b)
    for row in rows if most_rows is None else choices.shuffled(rows)[:most_rows]:
        b.add_row(*row)
    parameters = b.parameters.values()
    function = b.add_function(TABLE, FunctionType(VOID, [each.type for each, _ in parameters]))
    function.append(b.block).append(Return())
    for (placeholder, _), argument in zip(parameters, function.arguments, strict=True):
        placeholder.replace_all_uses_with(argument)
    count = max(_LEAST_INPUTS, -(-_VALUES // b.types.lanes))
    inputs = [[filled(each.type, source) for each, source in parameters] for _ in range(count)]
    return b.module, inputs


def parts(case: Compilation) -> Sequence[Compilation]:
    """A bundle's programs, or a table's rows, so that a known bug in one row hides no other."""
    program = case.programs[0]
    if case.is_bundle or program.entry != TABLE or program.origin:
        return case.parts()
    program.suspect()
    count = sum(isinstance(op, Store) for op in program.shared_module.instructions())
    return [replace(case, programs=(_with_rows(program, rows),)) for rows in in_parts(range(count))]


def _with_rows(table: Program, kept: Sequence[int]) -> Program:
    module, number = table.module(), 0
    dropped: list[Instruction] = []
    for op in module.instructions():
        dropped += [op] * (number not in kept and not op.is_terminator)
        number += isinstance(op, Store)
    for op in reversed(dropped):
        op.erase()
    module.remove(*[it for it in module.global_values() if not it.use_count and it.name != TABLE])
    return Program.of(module, table.llvm_version, entry=TABLE, inputs=table.inputs)
