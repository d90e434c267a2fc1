"""The public surface as facts that a later release must keep. Run this file to record new ones.

A fact is a subject and a word, such as `command certify` and `--suite`. An addition only adds
facts; a removal, a renaming or a newly required argument loses one.
"""

import inspect
import re
import tomllib
from collections import defaultdict
from importlib import import_module
from pathlib import Path

from typer.main import get_command

from llconform import pytest_entry, pytest_plugin
from llconform.adapters import libraries
from llconform.adapters.launch import SPEC_HELP, named_adapters
from llconform.adapters.protocol import PROTOCOL
from llconform.adapters.schema import protocol_schema
from llconform.cases.outcomes import Level
from llconform.cases.vocabularies import SUITES, vocabulary
from llconform.cli import application
from llconform.strategies.kinds import KINDS
from llconform.suites.catalogue import requirements_of
from llconform.suites.requirement import Profile

REPOSITORY = Path(__file__).resolve().parent.parent
RECORD = Path(__file__).with_suffix(".txt")


def _needs(names):
    return f"needs({','.join(sorted(names))})"


def _is_flag(parameter):
    return parameter.opts[0].startswith("-")


def _command_facts(name, command):
    subject = f"command {name}"
    arguments = [each for each in command.params if not _is_flag(each)]
    for position, argument in enumerate(arguments):
        yield subject, f"{argument.metavar.rstrip('.')}@{position}"
    for parameter in command.params:
        yield from ((subject, flag) for flag in parameter.opts if flag[0] == "-")
    required = (each for each in command.params if each.required)
    yield subject, _needs(p.opts[0] if _is_flag(p) else p.metavar.rstrip(".") for p in required)
    for inner, subcommand in getattr(command, "commands", {}).items():
        yield from _command_facts(f"{name} {inner}", subcommand)


def _pytest_options():
    class Parser(list):
        def getgroup(self, name):
            return self

        def addoption(self, flag, **_):
            self.append(flag)

    pytest_plugin.pytest_addoption(flags := Parser())
    pytest_entry.add_impl_option(flags)
    page = (REPOSITORY / "docs/certifying.md").read_text()
    return [flag for flag in flags if flag in page]


def _command_line():
    yield from _command_facts("llconform", get_command(application([])))
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
    bundled = (n for n, target in named_adapters().items() if target.startswith(libraries.__name__))
    groups = {
        "implementations": [*SPEC_HELP.partition(" or ")[0].split(", "), *bundled],
        "levels": map(str, Level),
        "profiles": map(str, Profile),
        "kinds": KINDS,
        "extras": project["optional-dependencies"].keys() - {"test", "lint", "atheris", "mutation"},
        "pytest options": _pytest_options(),
    }
    yield from ((subject, word) for subject, words in groups.items() for word in words)


def _shapes(schema, definitions, met):
    """Each alternative of a JSON Schema in a word. The definitions that it names go in `met`."""
    if "$ref" in schema:
        met.add(name := schema["$ref"].removeprefix("#/$defs/"))
        return [definitions[name]["title"]]
    if "anyOf" in schema:
        return [word for each in schema["anyOf"] for word in _shapes(each, definitions, met)]
    if "enum" in schema:
        return [repr(value).replace(" ", "_") for value in schema["enum"]]
    if "prefixItems" in schema:
        parts = ("|".join(_shapes(each, definitions, met)) for each in schema["prefixItems"])
        return [f"({','.join(parts)})"]
    for key, form in (("items", "[{}]"), ("additionalProperties", "{{{}}}")):
        if isinstance(schema.get(key), dict):
            return [form.format(word) for word in _shapes(schema[key], definitions, met)]
    return [schema.get("type", "any")]


def _message_facts(group, message, part, definitions):
    """Of the `case` or the `answer` of a message, and of all that it is made of."""
    met, done = set(), set()
    envelope = definitions[definitions[message]["$ref"].removeprefix("#/$defs/")]
    for word in _shapes(envelope["properties"][part], definitions, met):
        yield f"protocol {message}", word
    while left := met - done:
        done |= left
        for definition in map(definitions.get, left):
            subject = f"protocol {group} {definition['title']}"
            for field, schema in definition.get("properties", {}).items():
                for word in _shapes(schema, definitions, met):
                    yield subject, f"{field}:{word}"
            if "properties" not in definition:
                yield from ((subject, word) for word in _shapes(definition, definitions, met))
            elif part == "answer":  # A request may gain fields, but an adapter need never add one.
                yield subject, _needs(definition.get("required", ()))


def _suites():
    definitions = protocol_schema()["$defs"]
    yield "protocol", f"version={PROTOCOL}"
    yield from _message_facts("hello", "reply.hello", "answer", definitions)
    for suite in SUITES:
        words = vocabulary(suite)
        yield from ((f"features {suite}", name) for name in words.features)
        yield from ((f"limits {suite}", name) for name in words.limits)
        for name in (operation.name for operation in words.operations):
            yield from _message_facts(suite, f"request.{name}", "case", definitions)
            yield from _message_facts(suite, f"reply.{name}", "answer", definitions)
        for requirement in requirements_of([suite]):
            group, _, last = requirement.id.rpartition(".")
            yield f"requirements {group}", f"{last}:{requirement.level}"


def documented_names():
    """For each public module, its names as the manual writes them, and each one's members."""
    modules = defaultdict(dict)
    operations = (REPOSITORY / "docs/operations.md").read_text()
    for section in operations.split("\n## ")[1:]:
        names = modules[re.search(r"`(llconform\.[\w.]+)`", section)[1]]
        for row in re.findall(r"^\| `.*?` \|(.*?\|.*?\|.*?)\|", section, re.M):
            names |= {name: [] for name in re.findall(r"`(\w+)", row)}
    page = (REPOSITORY / "docs/api.md").read_text()
    for module, cell in re.findall(r"^\| `([\w.]+)` \| (.*) \|$", page, re.M):
        for name, members in re.findall(r"`([^`]+)`(?: \((`.*?`)\))?", cell):
            modules[f"llconform.{module}"][name] = re.findall(r"`([^`]+)`", members)
    return dict(modules)


def _expanded(owner, names):
    for name in names:
        if name != "*":
            yield name
            continue
        for each, value in list(vars(owner).items()):
            is_imported = inspect.ismodule(owner) and inspect.getmodule(value) is not owner
            if not each.startswith("_") and not is_imported:
                yield each + "()" * inspect.isfunction(value)


def _name_facts(path, owner, written):
    name = written.removesuffix("()")
    annotated = {n for c in getattr(owner, "__mro__", ()) for n in inspect.get_annotations(c)}
    if not hasattr(owner, name) and name not in annotated:
        raise LookupError(f"the manual names {path}.{name}, which does not exist")
    yield f"python {path}", name
    if name == written:
        return
    subject = f"python {path}.{name}"
    parameters = inspect.signature(getattr(owner, name)).parameters.values()
    for position, each in enumerate(parameters):
        if each.kind is not each.POSITIONAL_ONLY:
            yield subject, each.name
        if each.kind is not each.KEYWORD_ONLY:
            yield subject, f"{each.name}@{position}"
    yield subject, _needs(each.name for each in parameters if each.default is each.empty)


def _python():
    for path, names in documented_names().items():
        module = import_module(path)
        for name in _expanded(module, names):
            yield from _name_facts(path, module, name)
            owner = getattr(module, name.removesuffix("()"))
            for member in _expanded(owner, names.get(name, ())):
                yield from _name_facts(f"{path}.{name.removesuffix('()')}", owner, member)


def current():
    return {*_command_line(), *_suites(), *_python()}


def recorded():
    lines = (line.partition(": ") for line in RECORD.read_text().splitlines())
    return {(subject, word) for subject, _, words in lines for word in words.split()}


if __name__ == "__main__":
    by_subject = defaultdict(list)
    for subject, word in sorted(recorded() | current()):
        by_subject[subject].append(word)
    RECORD.write_text("".join(f"{s}: {' '.join(words)}\n" for s, words in by_subject.items()))
