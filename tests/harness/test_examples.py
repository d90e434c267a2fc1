import json
import shlex
import shutil
import subprocess
from pathlib import Path

import jsonschema
import msgspec
import pytest
from command_line import REPOSITORY

from llconform.adapters.protocol import HELLO_LINE, request_line
from llconform.adapters.schema import protocol_schema
from llconform.cases.outcomes import NoAnswer
from llconform.cases.vocabularies import SUITES, vocabulary
from llconform.engine.oracle import reference_answer

EXAMPLES = REPOSITORY / "examples"
DEBIAN_CRATES = Path("/usr/share/cargo/registry")


def tool(name):
    return shutil.which(name) or pytest.skip(f"live test: needs {name}")


def test_python_example(cli):
    shutil.copy(EXAMPLES / "python/adapter.py", cli.folder)
    assert "example-python 1.0 conforms" in cli("certify", "py:adapter:Dominance")


def test_javascript_example(cli):
    command = shlex.join([tool("node"), str(EXAMPLES / "javascript/adapter.mjs")])
    assert "conforms at level core in bitvector" in cli("certify", f"exec:{command}")


def test_rust_example(cli):
    if not list(DEBIAN_CRATES.glob("serde_json-*")):
        pytest.skip("live test: needs librust-serde-json-dev")
    shutil.copytree(EXAMPLES / "rust", cli.folder, dirs_exist_ok=True)
    offline = [
        "--offline",
        "--config=source.crates-io.replace-with='debian'",
        f"--config=source.debian.directory='{DEBIAN_CRATES}'",
    ]
    subprocess.run([tool("cargo"), "build", "--quiet", *offline], cwd=cli.folder, check=True)
    assert "example-rust conforms" in cli("certify", "exec:target/debug/example-adapter")


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("github-actions/*")), ids=lambda p: p.name)
def test_workflow_command_runs(cli, path):
    shutil.copy(EXAMPLES / "python/adapter.py", cli.folder)
    (line,) = (each for each in path.read_text().splitlines() if "run: llconform" in each)
    words = shlex.split(line.replace("$GITHUB_RUN_NUMBER", "7").replace("5h", "1s"))
    cli(*words[2:], "--suite=cfg")
    assert "conforms" in (cli.out / "summary.md").read_text()


def test_a_rerun_of_the_nightly_campaign_saves_under_a_new_key():
    lines = (EXAMPLES / "github-actions/nightly.yml").read_text().splitlines()
    (key,) = {line.strip() for line in lines if line.strip().startswith("key:")}
    assert "github.run_id" in key and "github.run_attempt" in key


@pytest.fixture(scope="module")
def is_valid():
    schema = protocol_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    return lambda name, message: jsonschema.Draft202012Validator(
        {"$ref": f"#/$defs/{name}", "$defs": schema["$defs"]}
    ).is_valid(message)


@pytest.mark.parametrize(
    "operation",
    [op for suite in SUITES for op in vocabulary(suite).operations],
    ids=lambda op: op.name,
)
def test_schema_describes_the_operation(is_valid, operation):
    request = json.loads(request_line(1, operation, operation.example, with_ir=True))
    answer = reference_answer(operation, operation.example)
    assert is_valid(f"request.{operation.name}", request)
    if not isinstance(answer, NoAnswer):  # The reference has few of the passes.
        reply = {"id": 1, "answer": json.loads(msgspec.json.encode(answer))}
        assert is_valid(f"reply.{operation.name}", reply)
    assert is_valid(f"reply.{operation.name}", {"id": 1, "unsupported": "no"})
    assert not is_valid(f"request.{operation.name}", request | {"op": "other"})
    assert not is_valid(f"reply.{operation.name}", {"id": 1, "answer": 5})
    assert not is_valid(f"reply.{operation.name}", {"id": 1})


def test_schema_describes_the_greeting(is_valid):
    greeting = {"protocol": 1, "name": "mine", "operations": []}
    assert is_valid("request.hello", json.loads(HELLO_LINE))
    assert is_valid("reply.hello", {"id": 0, "answer": greeting})
    assert not is_valid("reply.hello", {"id": 0, "answer": greeting | {"operation": []}})
