"""For each rule, small modules that break it and their neighbours that do not.

Each group has a file of `templates`. A template is named after its rule, and is a fragment, as
`fragments` describes. A filling with `+` is valid, and one with `-` breaks the rule.
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from llconform.cases.verify.fragments import module_text
from llconform.cases.verify.specimens.templates import filled_templates
from llconform.reference.ir.model.versions import Versions


@dataclass(frozen=True)
class Fixture:
    rule: str
    breaks_rule: bool
    versions: Versions
    fragment: str

    def text(self, version: int) -> str:
        return module_text(self.fragment, version)


@cache
def specimens_of(group: str) -> tuple[Fixture, ...]:
    filled = filled_templates(files(__name__).joinpath(f"{group}.txt").read_text())
    return tuple(Fixture(it.name, it.sign == "-", it.versions, it.text) for it in filled)
