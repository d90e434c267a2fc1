"""Mounts the top-level folders as the one package `llconform`, which pyproject.toml cannot say.

With LLCONFORM_COMPILE=1, as in `make wheel`, mypyc compiles the modules in compiled.txt.
"""

import os
import shutil
from contextlib import chdir
from pathlib import Path

from setuptools import Extension, find_packages, setup

FOLDERS = ("adapters", "cases", "corpus", "reduce", "reference", "reports", "strategies", "suites")
MOUNTS = {"llconform": "harness"} | {f"llconform.{folder}": folder for folder in FOLDERS}
DATA = ("cpp", "css", "h", "j2", "json", "jsonl", "lark", "ll", "toml", "txt", "typed")


def extensions() -> list[Extension]:
    from mypyc.build import mypycify

    # mypy knows a module by its path, so it is shown the folders as they are installed.
    tree = Path("build/compiled")
    shutil.rmtree(tree / "llconform", ignore_errors=True)
    for name, folder in MOUNTS.items():
        shutil.copytree(folder, tree.joinpath(*name.split(".")))
    patterns = [
        line for line in Path("compiled.txt").read_text().splitlines() if line[:1].isalpha()
    ]
    with chdir(tree):
        files = [path for each in patterns for path in sorted(Path("llconform").glob(each))]
        made = mypycify(
            ["--follow-imports=silent", *(str(x) for x in files if x.name != "__init__.py")],
            opt_level="2",
            debug_level="0",
            group_name="llconform.compiled",
        )
    for each in made:
        for paths in (each.sources, each.depends, each.include_dirs):
            paths[:] = [str(tree / path) for path in paths]
    return made


setup(
    package_dir=MOUNTS,
    packages=[
        package
        for name, folder in MOUNTS.items()
        for package in (name, *(f"{name}.{inner}" for inner in find_packages(folder)))
    ],
    package_data={name: [f"**/*.{suffix}" for suffix in DATA] for name in MOUNTS},
    include_package_data=False,
    ext_modules=extensions() if os.environ.get("LLCONFORM_COMPILE") == "1" else [],
)
