"""`llvmlite.ir`, the pure-Python builder: whole modules, and the type of a getelementptr.

Pointers are opaque, but llvmlite gives a global or an `alloca` a typed pointer all the same. Where
it refuses an access for disagreeing with that type, the case is declined.
"""

from importlib.metadata import version
from typing import Final

from llvmlite.ir.values import ArgumentAttributes, FunctionAttributes  # type: ignore[import-untyped]

from llconform.adapters.adapter import Adapter, answers
from llconform.adapters.libraries.llvmlite.addresses import gep_types
from llconform.adapters.libraries.llvmlite.modules import build_module
from llconform.cases import gep
from llconform.cases.build import BUILD, BuildCase, Built
from llconform.cases.gep.addresses import GepCase, GepTypes
from llconform.reference.ir.model.attribute_table import ATTRIBUTES, Payload

#: What `llvmlite.ir` has no class, method, parameter or attribute for.
_NOT_IN_A_MODULE: Final = (
    *("scalable-vector", "numbered-struct", "unnamed-global", "poison", "callbr", "funclet"),
    *("freeze", "ptrtoaddr", "va_arg", "zext-nneg", "uitofp-nneg", "trunc-flags", "gep-flags"),
    *("samesign", "cast-fast-math", "volatile", "operand-bundle", "alias", "visibility"),
    *("dso_local", "thread_local", "externally_initialized", "comdat", "gc", "module-asm"),
    *("source_filename", "string-attribute", "weak-cmpxchg", "atomic-alignment", "indirect-call"),
    *(f"attributes-{release}" for release in (14, 15, 16, 18, 19, 20, 21, 22)),
    *("distinct", "inteldialect"),
    # A variable can have these, but a function cannot.
    *("global-alignment", "unnamed_addr"),
)
_NO_SUCH_FLOAT: Final = ("bfloat", "x86_fp80", "fp128", "ppc_fp128")
_NO_SUCH_ATTRIBUTE: Final = [
    name
    for name, kind in ATTRIBUTES.items()
    if kind.payload is Payload.NONE
    and name not in (*FunctionAttributes._known, *ArgumentAttributes._known)
]


class Library(Adapter):
    name = "llvmlite"
    version = version("llvmlite")
    lacks = (
        *(f"build.{name}" for name in (*_NOT_IN_A_MODULE, *_NO_SUCH_FLOAT, *_NO_SUCH_ATTRIBUTE)),
        *(f"gep.{name}" for name in ("scalable-vector", "ill-typed", *_NO_SUCH_FLOAT)),
    )

    @answers(BUILD)
    def build(self, case: BuildCase) -> Built:
        return Built(str(build_module(case.module)))

    @answers(gep.TYPE)
    def gep_type(self, case: GepCase) -> GepTypes:
        return gep_types(case)
