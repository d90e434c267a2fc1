import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from llconform.adapters.crash_sites import site_of_error, site_of_exit
from llconform.adapters.implementation import Supervision
from llconform.adapters.launch import launch
from llconform.cases.cfg import DOMINATORS, Graph
from llconform.cases.messages import normalised
from llconform.cases.transforms import PIPELINE, Transformation


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("3:7: use of undefined value '%x'", "12:20: use of undefined value '%a.b'"),
        ('<stdin>:1:2: error: bad @"a b"', "<stdin>:10:2: error: bad @0"),
        ("/a/b/c.ll:1:2: expected type", "/tmp/x/case.ll:9:12: expected type"),
        ("at line 3, column 4: bad !12", "at line 30, column 14: bad !foo"),
        ("cannot cast i8 to <4 x i32>", "cannot cast i128 to [2 x { float, ptr }]"),
        ("bad constant 0x7FF8", "bad constant -1.5e+10"),
        ("expected ','\n  %x = add i8 1 2\n        ^", "expected ','\n  store i1 0 @g\n  ^~~"),
        ("error: bad\n --> a.ll:1:1\n  |\n1 | ret\n  | ^^^", "error: bad"),
        ("cannot parse 'store i8 0, ptr %p'", "cannot parse '%a = fneg float 1.0'"),
        ("No dominance!\n  %a = add i8 1, 2", "No dominance!\n  ret i32 %b"),
    ],
)
def test_one_cause_has_one_message(first, second):
    assert normalised(first) == normalised(second) != ""


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("unknown attribute 'nofree'", "unknown attribute 'nosync'"),
        ("expected ',' here", "expected ')' here"),
        ("unknown type fp128", "unknown type x86_fp80"),
        ("unknown node !DIFile", "unknown node !DILocation"),
        ("parse error:\nexpected type", "parse error:\nexpected value"),
    ],
)
def test_keywords_tell_messages_apart(first, second):
    assert normalised(first) != normalised(second)


def test_a_message_is_one_short_printable_line():
    line = normalised("\x1b[31ma\x00b\u202e" + "[" * 100_000 + "\n::error::c")
    assert line.isprintable() and len(line) <= 160


def assert_one_site_for_each_defect(sites):
    """`sites` has, for each defect, the sites of several cases."""
    assert all(len(set(each)) == 1 for each in sites.values()), sites
    assert len({each[0] for each in sites.values()}) == len(sites), sites
    assert all(each[0] and "/" not in each[0] for each in sites.values()), sites


PYTHON_DEFECTS = """
import ctypes, json
from llconform.adapters.adapter import Adapter, answers
from llconform.cases.cfg import DOMINATORS

def ping(n): return pong(n)
def pong(n): return ping(n)
def padded(n): return padded(n - 1) if n else ping(n)
def read(n): ctypes.string_at(n)
def write(n): ctypes.memset(n, 0, 1)

class Broken(Adapter):
    @answers(DOMINATORS)
    def dominators(self, graph):
        n, defect = len(graph.successors), len(graph.successors[0])
        name = ["entry", "exit"][n % 2]
        if defect == 0: return [][n]
        if defect == 1: return list()[n + 1]
        if defect == 2: return {}[name, n]
        if defect == 3:
            raise ValueError(f"no block {name} among {n}")
        if defect == 4: return padded(n)
        if defect == 5: return json.loads(" " * n + name)
        return read(n) if defect == 6 else write(n)
"""


def test_python_defects(tmp_path, monkeypatch):
    (tmp_path / "broken.py").write_text(PYTHON_DEFECTS)
    monkeypatch.chdir(tmp_path)
    with launch("py:broken:Broken", ["cfg"]) as broken:
        sites = {
            defect: [
                broken.ask_one(DOMINATORS, Graph(((1,) * defect, *[()] * more))).site
                for more in (1, 2)
            ]
            for defect in range(8)
        }
    assert_one_site_for_each_defect(sites)
    assert sites[4][0] == "stack overflow in broken.ping"
    assert sites[6][0] == "SIGSEGV in broken.read"


PROGRAMS = {
    "rs": """
        fn index(n: usize) -> usize { vec![0; n][n + 1] }
        fn first(n: usize) -> usize { Vec::new().get(n).copied().unwrap() }
        fn second(n: usize) -> usize { Vec::new().get(n).copied().unwrap() }
        fn main() {
            let arguments: Vec<usize> = std::env::args().skip(1).flat_map(|a| a.parse()).collect();
            let n = arguments[1];
            match arguments[0] {
                0 => index(n),
                1 => first(n),
                2 => second(n),
                _ => Err(vec![n; n]).unwrap(),
            };
        }""",
    "cpp": """
        #include <cassert>
        #include <string>
        #include <vector>
        int main(int, char **arguments) {
          int defect = std::stoi(arguments[1]), n = std::stoi(arguments[2]);
          assert(defect != 0);
          assert(defect != 1 && "no");
          return defect == 2 ? std::vector<int>(n).at(n) : std::stoi(std::string(n, 'x'));
        }""",
    "js": """
        const [defect, n] = process.argv.slice(2).map(Number);
        function first(x) { return x["k" + n]; }
        function second(x) { return x["k" + n]; }
        function deep() { return deep() + 1; }
        function refuse() { throw new Error(`no %v${n} in ${n} blocks`); }
        [first, second, deep, refuse][defect]();""",
    "py": """
        import sys
        defect, n = map(int, sys.argv[1:])
        def fail():
            if defect == 0:
                return [][n]
            if defect == 1:
                return {}[n]
            assert defect != 2, n
            sys.exit(f"error: {n} blocks")
        fail()""".replace("\n        ", "\n"),
}
COMPILERS = {"rs": "rustc", "cpp": "c++"}
INTERPRETERS = {"js": "node", "py": sys.executable}


@pytest.mark.parametrize("language", PROGRAMS)
def test_defects_of_programs(language, tmp_path):
    tool = shutil.which((COMPILERS | INTERPRETERS)[language])
    if not tool:
        pytest.skip(f"needs a tool for .{language} files")
    source = tmp_path / f"program.{language}"
    source.write_text(PROGRAMS[language])
    command = [tool, source]
    if language in COMPILERS:
        subprocess.run([*command, "-o", tmp_path / "program"], check=True)
        command = [tmp_path / "program"]

    def site(*arguments):
        environment = Supervision().environment()
        ended = subprocess.run([*command, *arguments], capture_output=True, env=environment)
        return site_of_exit(ended.stderr.decode(), max(-ended.returncode, 0))

    assert_one_site_for_each_defect({each: [site(each, "2"), site(each, "35")] for each in "0123"})


def test_a_log_is_no_site():
    assert site_of_exit("reading block entry\n") == ""
    assert site_of_exit("reading block entry\n", signal.SIGSEGV) == "SIGSEGV"
    assert site_of_error("no block %a at 3") == site_of_error("no block %b at 4") != ""


def test_defects_of_a_pass(newest_llvm, tmp_path):
    llvm, plugin = newest_llvm, tmp_path / "crashing.so"
    source = Path(__file__).with_name("crashing_plugin.cpp")
    flags = [*llvm.query("--cxxflags"), "-shared", "-fPIC", "-s"]
    subprocess.run(["c++", *flags, source, "-o", plugin], check=True)
    texts = [f"define void @{name}() {{\n ret void\n}}\n" for name in ("main", "other.name")]
    with launch(llvm.spec, ["transforms"], Supervision(pass_plugins=(str(plugin),))) as driver:
        sites = {
            name: [
                driver.ask_one(
                    PIPELINE,
                    Transformation(text=text, llvm_version=llvm.version, inputs=(), pipeline=name),
                ).site
                for text in texts
            ]
            for name in ("read-null", "write-null", "null-block", "fatal", "recurse")
        }
    assert_one_site_for_each_defect(sites)
    assert sites["recurse"][0].startswith("stack overflow in ")
    assert sites["fatal"][0].startswith("LLVM ERROR: cannot handle @_ in ")
    assert sites["null-block"][0].startswith("SIGSEGV in llvm::BasicBlock::")
