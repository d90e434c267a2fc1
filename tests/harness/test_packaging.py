import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distributions

from command_line import REPOSITORY

FOLDERS = (
    *("harness", "adapters", "cases", "corpus", "reduce"),
    *("reference", "reports", "strategies", "suites"),
)
BUILD_FILES = ("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", "LICENSE")


def test_the_wheel_has_every_file_and_certifies_elsewhere(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    unshipped = shutil.ignore_patterns("__pycache__", "published")
    for folder in FOLDERS:
        shutil.copytree(REPOSITORY / folder, source / folder, ignore=unshipped)
    files = [path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()]
    for name in BUILD_FILES:
        shutil.copy(REPOSITORY / name, source)
    # This makes the source archive, and then the wheel from that.
    build = [sys.executable, "-m", "build", "--no-isolation", str(source)]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        shipped = {name for name in wheel.namelist() if ".dist-info/" not in name}
        wheel.extractall(site)
    assert shipped == {f"llconform/{name.removeprefix('harness/')}" for name in files}
    assert "llconform/py.typed" in shipped
    (package,) = distributions(path=[str(site)])
    assert package.metadata["License-Expression"] == "Apache-2.0"
    assert package.read_text("licenses/LICENSE") == (REPOSITORY / "LICENSE").read_text()

    program = "import llconform.cli as cli; print(cli.__file__); cli.main()"
    result = subprocess.run(
        [sys.executable, "-c", program, "certify", "--suite=ppc", "--seed=1", "--jobs=1"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.startswith(str(site))


def test_a_strategy_loads_no_command_line_or_test_machinery():
    program = "import sys, llconform.strategies.cfg; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"pytest", "typer", "rich", "jinja2"} & set(loaded)
