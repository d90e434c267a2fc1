"""Mounts the top-level folders as the one package `llconform`, which pyproject.toml cannot say."""

from setuptools import find_packages, setup

FOLDERS = ("adapters", "cases", "corpus", "reduce", "reference", "reports", "strategies", "suites")
MOUNTS = {"llconform": "harness"} | {f"llconform.{folder}": folder for folder in FOLDERS}
DATA = ("cpp", "css", "h", "j2", "json", "jsonl", "lark", "ll", "toml", "txt", "typed")

setup(
    package_dir=MOUNTS,
    packages=[
        package
        for name, folder in MOUNTS.items()
        for package in (name, *(f"{name}.{inner}" for inner in find_packages(folder)))
    ],
    package_data={name: [f"**/*.{suffix}" for suffix in DATA] for name in MOUNTS},
    include_package_data=False,
)
