"""What the user asked `validate` to do."""

import shlex
from dataclasses import dataclass
from typing import Final

DEFAULT_TIMEOUT: Final = 10.0


@dataclass(frozen=True)
class Request:
    after: str | None = None
    impl: str | None = None
    pipelines: tuple[str, ...] = ()
    llvm_options: tuple[str, ...] = ()
    pass_plugins: tuple[str, ...] = ()
    #: None stands for the newest, or the one that `impl` follows.
    llvm_version: int | None = None
    #: If there are any, only these are judged.
    functions: tuple[str, ...] = ()
    seed: int = 0
    timeout: float = DEFAULT_TIMEOUT
    jobs: int = 1

    def wants(self, function: str) -> bool:
        return not self.functions or function in self.functions

    def command(self, path: str, function: str | None) -> str:
        """The command that does the same for one function."""
        options = [
            ("after", self.after),
            ("impl", self.impl),
            *(("passes", each) for each in self.pipelines),
            *(("llvm-option", each) for each in self.llvm_options),
            *(("load-pass-plugin", each) for each in self.pass_plugins),
            ("llvm-version", self.llvm_version),
            ("seed", self.seed or None),
            ("timeout", None if self.timeout == DEFAULT_TIMEOUT else self.timeout),
            ("function", function),
        ]
        words = [f"--{name}={shlex.quote(str(value))}" for name, value in options if value]
        file = shlex.quote("./" * path.startswith("-") + path)
        return " ".join(["llconform validate", file, *words])
