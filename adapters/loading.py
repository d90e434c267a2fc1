"""Imports a Python adapter by name, and identifies the code that came with it."""

import ast
import os
import pkgutil
import sys
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from llconform.adapters.adapter import Adapter
from llconform.adapters.fingerprints import digest
from llconform.cases.errors import CannotTest

#: How every message of this module starts.
CANNOT_LOAD = "cannot load"
_NOT_UNDER_TEST = {*sys.stdlib_module_names, "llconform", "lark", "msgspec"}


def load_adapter(target: str) -> Adapter:
    """`target` is `module:Class`, and the module may be in the current folder."""
    sys.path.append(os.getcwd())
    module = target.partition(":")[0]
    try:
        adapter_class = pkgutil.resolve_name(target)
    except ModuleNotFoundError as error:
        hint = _where_to_get(module, error.name or "")
        raise CannotTest(f"{CANNOT_LOAD} {target}: {error}{hint}") from error
    except AttributeError as error:
        if module not in sys.modules:
            raise  # The module's own code failed, and its traceback says where.
        # An installed module of the same name comes before the current folder's.
        source = getattr(sys.modules[module], "__file__", None) or "a module without a file"
        raise CannotTest(f"{CANNOT_LOAD} {target}: {error} (in {source})") from error
    if not (isinstance(adapter_class, type) and issubclass(adapter_class, Adapter)):
        raise CannotTest(
            f"{CANNOT_LOAD} {target}: it is not a subclass of llconform.adapters.adapter.Adapter"
        )
    return adapter_class()


def fingerprint_of(adapter: Adapter, modules: Iterable[str], libraries: Iterable[Path]) -> str:
    """By its class, and the modules and shared libraries that loading it brought in."""
    kind = type(adapter)
    if kind.__module__.startswith("llconform.adapters.reference"):
        return digest(["reference", version("llconform")])
    theirs = [name for name in modules if name.partition(".")[0] not in _NOT_UNDER_TEST]
    names = (
        getattr(sys.modules.get(name), "__file__", None) for name in [kind.__module__, *theirs]
    )
    files = [Path(name) for name in names if isinstance(name, str)]
    declaration = adapter.declaration()
    words = [kind.__qualname__, digest([], files[:1]), declaration.name, declaration.version]
    native = [path for path in libraries if path.parent.name != "lib-dynload"]
    return digest(words, [*(path for path in files if not _only_imports(path)), *native])


def _only_imports(module: Path) -> bool:
    """Such a module is another way to name a class, and no other code."""
    if module.suffix != ".py" or not module.is_file() or module.stat().st_size > 2000:
        return False
    for statement in ast.parse(module.read_bytes()).body:
        match statement:
            case ast.Import() | ast.ImportFrom() | ast.Expr(ast.Constant()):
                continue
            case ast.Assign([ast.Name()], ast.Name()):
                continue
        return False
    return True


def _where_to_get(module: str, missing: str) -> str:
    package, _, name = module.rpartition(".")
    if package == "llconform.adapters.libraries":
        extra = name.replace("_", "-")
        return f"; install llconform's `{extra}` extra: pip install 'path/to/llconform[{extra}]'"
    if name == "py" and missing == module:
        return "; name the module without .py"
    return f"; it is neither in the current folder nor installed for {sys.executable}"
