"""Global values other than functions, and what functions share with them.

A global's `type` is a pointer into its address space; `value_type` is what it holds. With `typed`
the pointer keeps that as its pointee, as in LLVM 14. Properties that a constructor does not take
start at LLVM's defaults, and are plain attributes.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Final, cast

from llconform.reference.ir.model.attributes import NO_ATTRIBUTES
from llconform.reference.ir.model.constants import Constant
from llconform.reference.ir.model.instructions.base import Operand
from llconform.reference.ir.model.metadata import MDNode
from llconform.reference.ir.model.types import PointerType, Type
from llconform.reference.ir.model.values import NO_POSITION, Named, SymbolTable, new_id

if TYPE_CHECKING:
    from llconform.reference.ir.model.module import Module


class Linkage(StrEnum):
    EXTERNAL = "external"
    PRIVATE = "private"
    INTERNAL = "internal"
    AVAILABLE_EXTERNALLY = "available_externally"
    LINKONCE = "linkonce"
    LINKONCE_ODR = "linkonce_odr"
    WEAK = "weak"
    WEAK_ODR = "weak_odr"
    COMMON = "common"
    APPENDING = "appending"
    EXTERN_WEAK = "extern_weak"

    @property
    def is_local(self) -> bool:
        return self in (Linkage.PRIVATE, Linkage.INTERNAL)


class Visibility(StrEnum):
    DEFAULT = "default"
    HIDDEN = "hidden"
    PROTECTED = "protected"


class DLLStorage(StrEnum):
    IMPORT = "dllimport"
    EXPORT = "dllexport"


class ThreadLocal(StrEnum):
    GENERAL_DYNAMIC = "generaldynamic"  # Written as plain `thread_local`.
    LOCAL_DYNAMIC = "localdynamic"
    INITIAL_EXEC = "initialexec"
    LOCAL_EXEC = "localexec"


class UnnamedAddr(StrEnum):
    LOCAL = "local_unnamed_addr"
    GLOBAL = "unnamed_addr"


class ComdatKind(StrEnum):
    ANY = "any"
    EXACT_MATCH = "exactmatch"
    LARGEST = "largest"
    NO_DEDUPLICATE = "nodeduplicate"
    SAME_SIZE = "samesize"


CODE_MODELS: Final = ("tiny", "small", "kernel", "medium", "large")  # Since LLVM 18.
# Since LLVM 15, in printing order.
SANITIZER_FLAGS: Final = (
    "no_sanitize_address",
    "no_sanitize_hwaddress",
    "sanitize_memtag",
    "sanitize_address_dyninit",
)


@dataclass(eq=False, slots=True)
class Comdat:
    name: str
    kind: ComdatKind = ComdatKind.ANY
    position: int = NO_POSITION


class GlobalValue(Constant, Named):
    __slots__ = (
        "_name",
        "dll_storage",
        "dso_local",
        "id",
        "linkage",
        "parent",
        "partition",
        "position",
        "thread_local",
        "unnamed_addr",
        "value_type",
        "visibility",
    )
    type: PointerType

    def __init__(
        self, name: str, value_type: Type, linkage: Linkage, address_space: int, typed: bool
    ) -> None:
        super().__init__(PointerType(address_space, value_type if typed else None))
        self.operands = []
        self._name = name
        self.id = new_id()
        self.position = NO_POSITION
        self.parent: Module | None = None
        self.value_type = value_type
        self.linkage = linkage
        self.visibility = Visibility.DEFAULT
        self.dso_local = False
        self.dll_storage: DLLStorage | None = None
        self.thread_local: ThreadLocal | None = None
        self.unnamed_addr: UnnamedAddr | None = None
        self.partition = ""

    @property
    def symbol_table(self) -> SymbolTable | None:
        return None if self.parent is None else self.parent.symbols

    @property
    def address_space(self) -> int:
        return self.type.address_space

    @property
    def is_declaration(self) -> bool:
        return False

    @property
    def is_implicitly_dso_local(self) -> bool:
        """Whether the global is `dso_local` whatever that field says, and prints without it."""
        return self.linkage.is_local or (
            self.visibility is not Visibility.DEFAULT and self.linkage is not Linkage.EXTERN_WEAK
        )


class GlobalObject(GlobalValue):
    """A variable, function or ifunc. A kind may repeat in its `attachments`."""

    __slots__ = ("align", "attachments", "comdat", "section")

    def __init__(
        self, name: str, value_type: Type, linkage: Linkage, address_space: int, typed: bool
    ) -> None:
        super().__init__(name, value_type, linkage, address_space, typed)
        self.align: int | None = None
        self.section = ""
        self.comdat: Comdat | None = None
        self.attachments: list[tuple[str, MDNode]] = []

    def attachment(self, kind: str) -> MDNode | None:
        return next((node for found, node in self.attachments if found == kind), None)


class GlobalVariable(GlobalObject):
    __slots__ = ("attributes", "code_model", "externally_initialized", "is_constant", "sanitizers")

    def __init__(
        self,
        name: str,
        value_type: Type,
        initializer: Constant | None = None,
        *,
        is_constant: bool = False,
        linkage: Linkage = Linkage.EXTERNAL,
        address_space: int = 0,
        typed: bool = False,
    ) -> None:
        super().__init__(name, value_type, linkage, address_space, typed)
        self.initializer = initializer
        self.is_constant = is_constant
        self.externally_initialized = False
        self.code_model: str | None = None
        self.sanitizers: frozenset[str] = frozenset()
        self.attributes = NO_ATTRIBUTES

    @property
    def initializer(self) -> Constant | None:
        return cast(Constant, self.operands[0]) if self.operands else None

    @initializer.setter
    def initializer(self, value: Constant | None) -> None:
        self.drop_operands()
        self._init_operands([] if value is None else [value])

    @property
    def is_declaration(self) -> bool:
        return not self.operands


class GlobalAlias(GlobalValue):
    """It lives in the address space of its aliasee."""

    __slots__ = ()
    aliasee = Operand[Constant](0)

    def __init__(
        self,
        name: str,
        value_type: Type,
        aliasee: Constant,
        *,
        linkage: Linkage = Linkage.EXTERNAL,
        typed: bool = False,
    ) -> None:
        super().__init__(name, value_type, linkage, _address_space_of(aliasee), typed)
        self._init_operands([aliasee])


class GlobalIFunc(GlobalObject):
    """It lives in the address space of its resolver."""

    __slots__ = ()
    resolver = Operand[Constant](0)

    def __init__(
        self,
        name: str,
        value_type: Type,
        resolver: Constant,
        *,
        linkage: Linkage = Linkage.EXTERNAL,
        typed: bool = False,
    ) -> None:
        super().__init__(name, value_type, linkage, _address_space_of(resolver), typed)
        self._init_operands([resolver])


def _address_space_of(pointer: Constant) -> int:
    return pointer.type.address_space if isinstance(pointer.type, PointerType) else 0
