"""The reference's source files, and importing the kit with some of them changed."""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec
from pathlib import Path
from types import CodeType

_KIT = find_spec("llconform")
assert _KIT and _KIT.origin
ROOT = Path(_KIT.origin).with_name("reference")


@cache
def reference_files() -> dict[str, str]:
    """The text of each, by its path below `reference/`."""
    return {str(path.relative_to(ROOT)): path.read_text() for path in sorted(ROOT.rglob("*.py"))}


def module_name(file: str) -> str:
    return f"llconform.reference.{file.removesuffix('.py').replace('/', '.')}".removesuffix(
        ".__init__"
    )


def kit_modules() -> Iterator[str]:
    return (name for name in list(sys.modules) if name.partition(".")[0] == "llconform")


def import_afresh(code_of: Callable[[str], CodeType | None]) -> None:
    """Forget the kit. From now on, a file of the reference runs as `code_of` has it, if it does."""
    files = {module_name(file): file for file in reference_files()}

    class Finder:
        @staticmethod
        def find_spec(name: str, path: list[str] | None, _: object = None) -> ModuleSpec | None:
            if name not in files or not (code := code_of(files[name])):
                return None

            class Loader(SourceFileLoader):
                def get_code(self, fullname: str) -> CodeType:
                    return code

            spec = PathFinder.find_spec(name, path)
            assert spec and spec.origin
            spec.loader = Loader(name, spec.origin)
            return spec

    for name in kit_modules():
        del sys.modules[name]
    sys.meta_path.insert(0, Finder)
