import shutil

from llconform.adapters.launch import launch
from llconform.adapters.llvm import build
from llconform.adapters.llvm.installs import find_llvm
from llconform.cases.vocabularies import SUITES


def test_a_suites_digest_covers_its_own_and_the_shared_headers(tmp_path, monkeypatch):
    sources = shutil.copytree(build._SOURCES, tmp_path / "driver")
    monkeypatch.setattr(build, "_SOURCES", sources)

    def changed_by(name):
        before = {suite: build.driver_digest(suite) for suite in SUITES}
        (sources / name).write_text("// Another text.\n")
        return {suite for suite in SUITES if build.driver_digest(suite) != before[suite]}

    assert changed_by("ppc.cpp") == changed_by("ppc_operands.h") == {"ppc"}
    assert changed_by("driver.h") == changed_by("main.cpp") == set(SUITES)


def moved(llvm, folder, *options):
    """The same LLVM, by an llvm-config that says that it is in `folder`."""
    prefix = llvm.tool("").parent
    folder.symlink_to(prefix)
    config = folder.with_name("llvm-config")
    config.write_text(
        f'#!/bin/sh\n"{llvm.config}" {" ".join(options)} "$@" | sed -E '
        f"'s|[^ ]*Polly[^ ]*||g; s|{prefix}|{folder}|g'\n"  # Debian lists a Polly that it may lack.
    )
    config.chmod(0o755)
    return f"llvm:{config}"


def test_an_llvm_in_a_path_with_a_space_builds(newest_llvm, tmp_path):
    with launch(moved(newest_llvm, tmp_path / "my llvm"), []) as driver:
        assert driver.declaration.llvm_version == newest_llvm.version


def test_a_static_llvm_is_linked_whole_for_plugins(newest_llvm, tmp_path):
    static = find_llvm(moved(newest_llvm, tmp_path / "llvm", "--link-static").partition(":")[2])
    flags = build.driver(static, ["transforms"], for_plugins=True).link_flags
    whole = " ".join(
        flags[flags.index("-Wl,--whole-archive") : flags.index("-Wl,--no-whole-archive")]
    )
    assert "-rdynamic" in flags and "libLLVMCore.a" in whole and "TableGen" not in whole
