"""The verdicts on all the functions of a file, in each of the command's three forms."""

from typing import TYPE_CHECKING, Self

from llconform.cases.exec.values import inputs_in_comments
from llconform.reference.ir.model import LATEST_VERSION
from llconform.validation.functions import Judge
from llconform.validation.pairing import SOURCE_PREFIX, definitions, target_in_same_module
from llconform.validation.request import Request
from llconform.validation.results import FunctionVerdict, Result
from llconform.validation.sources import Source, Unreadable, read_source
from llconform.validation.unchanged import Listing

if TYPE_CHECKING:
    from llconform.validation.optimiser import Optimiser


class Validator:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._optimiser: Optimiser | None = None
        self._version = request.llvm_version or LATEST_VERSION
        if request.impl is not None:
            # Adapters take longer to import than a small file takes to judge.
            from llconform.validation import optimiser

            self._optimiser = optimiser.Optimiser(request.impl, request)
            self._version = request.llvm_version or self._optimiser.version

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._optimiser:
            self._optimiser.close()

    def results(self, path: str) -> list[Result]:
        """At least one. Raises OSError if a file cannot be read."""
        try:
            if results := self._judged(self._source(path)):
                return results
            message = f"nothing to check: it defines no {self._wanted()}"
        except Unreadable as error:
            message = str(error).removeprefix(f"{path}: ")
        return [Result(path, None, FunctionVerdict.INCONCLUSIVE, message=message)]

    def _wanted(self) -> str:
        request = self._request
        if request.functions:
            return " or ".join(f"@{name}" for name in request.functions) + " to judge"
        return "function" if request.impl or request.after else "@src; try --after or --impl"

    def _source(self, path: str) -> Source:
        kind, _, install = (self._request.impl or "").partition(":")
        return read_source(path, self._version, install if kind == "llvm" else "")

    def _judged(self, source: Source) -> list[Result]:
        request = self._request
        if self._optimiser:
            from llconform.validation.optimised import judge_optimised

            return judge_optimised(source, self._optimiser, request)
        if request.after is not None:
            return self._by_name(source, self._source(request.after))
        listing = Listing(source.read(), source.version)
        inputs = inputs_in_comments(source.text)
        judge = Judge(source.name, listing, listing, source.version, request.seed, inputs)
        return [
            judge.against(name, function, target_in_same_module(function, listing.module))
            for name, function in definitions(listing).items()
            if name.startswith(SOURCE_PREFIX) and request.wants(name)
        ]

    def _by_name(self, source: Source, target: Source) -> list[Result]:
        before, after = source.read(), target.read()
        if after.data_layout and not before.data_layout:  # `opt` has added that of the triple.
            before = source.with_target("datalayout", after.data_layout).read()
        judge = Judge(
            source.name,
            Listing(before, source.version),
            Listing(after, target.version),
            source.version,
            self._request.seed,
            inputs_in_comments(source.text),
            may_be_interprocedural=True,
            jobs=self._request.jobs,
        )
        names = [name for name in definitions(judge.before) if self._request.wants(name)]
        return judge.all_by_name(names, must_be_kept=False)
