"""The coverage that LLVM's driver reports, which must change nothing else."""

import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from llconform.adapters.implementation import Supervision
from llconform.adapters.launch import launch
from llconform.adapters.llvm import build
from llconform.adapters.out_of_process import OutOfProcess
from llconform.cases.outcomes import Outcome
from llconform.cases.transforms import PIPELINE

WATCHED = Supervision(timeout=60, coverage=True)
CASE = PIPELINE.example.with_pipeline("default<O2>")
breakpoints = pytest.mark.skipif(not build.can_set_breakpoints(), reason="needs x86-64 Linux")


def reached(driver, case, again=()):
    driver.coverage.watch(case, again)
    answer = driver.ask_one(PIPELINE, case)
    return answer, {point for each in driver.coverage.take() for point in each.points}


@breakpoints
def test_a_block_is_reported_once_and_the_answer_is_the_same(newest_llvm):
    with launch(newest_llvm.spec, ["transforms"], WATCHED) as driver:
        plain = driver.ask_one(PIPELINE, CASE)
        answer, points = reached(driver, CASE)
        assert answer == plain and len(points) > 2000
        # A few blocks depend on addresses.
        assert len(reached(driver, CASE)[1]) < 100
        assert len(reached(driver, CASE, sorted(points))[1]) > 0.9 * len(points)
        driver.coverage.known.add(points)
        driver.close()
        assert not reached(driver, CASE)[1] & points
        other = CASE.with_pipeline("newgvn")
        driver.ask_one(PIPELINE, other)
        assert len(reached(driver, other)[1]) > 100, "a request that did not ask used them up"
        assert driver.restarts == 0


@breakpoints
def test_llvm_may_block_signals(newest_llvm, tmp_path, monkeypatch):
    """It does so to close a file."""
    monkeypatch.chdir(tmp_path)
    with launch(newest_llvm.spec, ["transforms"], WATCHED) as driver:
        assert reached(driver, CASE.with_pipeline("function(dot-cfg)"))[0].text
        assert list(tmp_path.glob("*.dot")) and driver.restarts == 0
        assert len(reached(driver, CASE)[1]) > 2000


def preloading(llvm, library, *, with_breakpoints):
    executable = build.driver(llvm, ["transforms"], with_breakpoints=with_breakpoints).build()
    return OutOfProcess(["env", f"LD_PRELOAD={library}", str(executable)], WATCHED), executable


def passes_library(folder, compiler, *flags):
    (folder / "passes.c").write_text(
        "#include <signal.h>\n#include <string.h>\n"
        "void *LLVMRunPasses(void *module, const char *pipeline) {\n"
        '  if (!strcmp(pipeline, "trap")) raise(SIGTRAP);\n'
        '  if (!strcmp(pipeline, "ignore")) { struct sigaction ignore = {SIG_IGN};\n'
        "    sigaction(SIGTRAP, &ignore, 0); }\n"
        "  return 0;\n}\n"
    )
    command = [compiler, "-shared", "-fPIC", *flags, "passes.c", "-o", "passes.so"]
    subprocess.run(command, cwd=folder, check=True)
    return folder / "passes.so"


@breakpoints
def test_a_real_trap_is_a_crash_and_another_handler_is_none(newest_llvm, tmp_path):
    library = passes_library(tmp_path, "cc")
    with preloading(newest_llvm, library, with_breakpoints=True)[0] as driver:
        crash, _ = reached(driver, CASE.with_pipeline("trap"))
        assert crash.outcome is Outcome.CRASH and "SIGTRAP in LLVMRunPasses" in crash.site
        restarts = driver.restarts
        assert reached(driver, CASE.with_pipeline("ignore"))[0].text
        assert reached(driver, CASE)[1] and driver.restarts == restarts


@breakpoints
def test_blocks_start_exactly_where_the_assembly_says(newest_llvm, tmp_path):
    library, source = tmp_path / "libLLVMToy.so", Path(__file__).with_name("blocks.s")
    subprocess.run(["cc", "-shared", "-nostdlib", source, "-o", library], check=True)
    symbols = subprocess.run(["nm", library], capture_output=True, text=True, check=True).stdout
    expected = sorted(int(each, 16) for each in re.findall(r"(\w+) t block_", symbols))
    driver, executable = preloading(newest_llvm, library, with_breakpoints=True)
    driver.close()
    tables = [each for each in executable.parent.glob("blocks-*") if each.stat().st_size < 1000]
    table = max(tables, key=lambda each: each.stat().st_mtime_ns)
    content = table.read_bytes()
    table.unlink()
    (count,) = struct.unpack_from("Q", content)
    assert list(struct.unpack_from(f"{count}I", content, 16)) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="needs LD_PRELOAD")
@pytest.mark.parametrize("kind", ["inline-8bit-counters", "trace-pc-guard"])
def test_sanitizer_coverage(newest_llvm, tmp_path, kind):
    clangs = map(shutil.which, ("clang", *(f"clang-{number}" for number in range(22, 12, -1))))
    clang = next(filter(None, clangs), None) or pytest.skip("needs clang")
    flags = [f"-fsanitize-coverage={kind}", "-fno-sanitize-link-runtime"]
    library = passes_library(tmp_path, clang, *flags)
    with preloading(newest_llvm, library, with_breakpoints=False)[0] as driver:
        assert driver.coverage.numbering.startswith("SanitizerCoverage")
        points = reached(driver, CASE)[1]
        assert points and not reached(driver, CASE)[1]
        assert reached(driver, CASE, sorted(points))[1] == points
        assert len(reached(driver, CASE.with_pipeline("ignore"))[1] - points) == 1


COUNTS_TRAPS = """
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>
static void (*handler)(int, siginfo_t *, void *);
static int file;
static void count(int signal, siginfo_t *info, void *context) {
  write(file, ".", 1);
  handler(signal, info, context);
}
int sigaction(int signal, const struct sigaction *new, struct sigaction *old) {
  struct sigaction counting;
  if (signal == SIGTRAP && new && new->sa_flags & SA_SIGINFO) {
    file = open("traps", O_WRONLY | O_CREAT | O_APPEND, 0600);
    handler = new->sa_sigaction, counting = *new, counting.sa_sigaction = count, new = &counting;
  }
  return ((__typeof__(sigaction) *)dlsym(RTLD_NEXT, "sigaction"))(signal, new, old);
}
"""


@breakpoints
def test_the_code_of_the_protocol_does_not_trap_for_every_case(newest_llvm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", "counts.so"]
    subprocess.run(command, input=COUNTS_TRAPS, text=True, check=True)
    with preloading(newest_llvm, tmp_path / "counts.so", with_breakpoints=True)[0] as driver:
        sizes = []
        for _ in range(30):
            reached(driver, CASE)
            sizes.append(Path("traps").stat().st_size)
    assert sizes[0] > 2000 and sizes[-1] - sizes[9] < 200
