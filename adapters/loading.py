"""Imports a Python adapter by name."""

import os
import pkgutil
import sys

from llconform.adapters.adapter import Adapter
from llconform.cases.errors import CannotTest

#: How every message of this module starts.
CANNOT_LOAD = "cannot load"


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


def _where_to_get(module: str, missing: str) -> str:
    package, _, name = module.rpartition(".")
    if package == "llconform.adapters.libraries":
        extra = name.replace("_", "-")
        return f"; install llconform's `{extra}` extra: pip install 'path/to/llconform[{extra}]'"
    if name == "py" and missing == module:
        return "; name the module without .py"
    return f"; it is neither in the current folder nor installed for {sys.executable}"
