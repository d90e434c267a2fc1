"""A seed's functions, read a few at a time: a file may be huge, or valid only in parts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Final, cast

from llconform.cases.ir_text.tokens import STRING
from llconform.cases.seeds import Seed
from llconform.cases.transforms.run_lines import Invocation, invocations_in
from llconform.reference.ir.checking import check_text
from llconform.reference.ir.execution import RULES
from llconform.reference.ir.layout import DataLayout
from llconform.reference.ir.model import (
    TOKEN,
    Alloca,
    Call,
    Function,
    GlobalVariable,
    InlineAsm,
    Instruction,
    Module,
    TailKind,
)
from llconform.reference.ir.verifier.signatures import intrinsic_named
from llconform.strategies.choices import Weighted
from llconform.strategies.inputs.uses import globals_used_by
from llconform.strategies.mutation.entities import Entities, plain_name

#: In characters: of the functions that are read together, and of one with all that it uses.
_EXCERPT_LENGTH: Final = 2_500
_LONGEST: Final = 400_000
#: In instructions, with those of its callees.
_LARGEST_TO_MUTATE: Final = 200
_MOST_BYTES: Final = 1 << 16
_MOST_LANES: Final = 64
_SEEDS_KEPT: Final = 16
_EXCERPTS_KEPT: Final = 128
_DEBUG_INFO: Final = re.compile(
    r",? !dbg !\d+|^[ \t]*(?:(?:tail )?call void @llvm\.dbg\.|#dbg_).*", re.MULTILINE
)
_BEYOND_NUMBERS: Final = re.compile(r" (load|store|br|getelementptr) |ret void")
_UNNAMED_GLOBAL: Final = re.compile(rf"({STRING}|;.*)|@(\d+)\b")
#: The other kinds may refer to globals, or serve passes that have more than the module to go by.
_KEPT_METADATA: Final = frozenset(
    """range nonnull noundef align dereferenceable dereferenceable_or_null invariant.load tbaa
    tbaa.struct alias.scope noalias llvm.loop prof fpmath nontemporal unpredictable""".split()  # noqa: SIM905
)


@dataclass(frozen=True, eq=False)
class Excerpt:
    """Some functions of a seed, in a valid module that nobody may change."""

    functions: Sequence[Function]
    version: int

    @cached_property
    def mutable(self) -> list[Function]:
        """Those that are small, and made of what the interpreter knows."""
        return [each for each in self.functions if _is_mutable(each, self.version)]


class SeedFile:
    """A seed as one version of LLVM sees it."""

    def __init__(self, seed: Seed, version: int) -> None:
        self.origin, self.version = seed.origin, version
        self._kept_length = len(seed.text) * bool(seed.pipeline)
        own = [Invocation(seed.pipeline)] if seed.pipeline else []
        self.invocations = own or invocations_in(seed.text, version)
        text = _DEBUG_INFO.sub("", seed.text)
        if re.search(r"@\d", text):
            # In an excerpt their numbers would have gaps.
            text = _UNNAMED_GLOBAL.sub(lambda found: found[1] or f"@unnamed.{found[2]}", text)
        self.entities = Entities(text)
        #: The names of the functions of each excerpt.
        self.groups: list[tuple[str, ...]] = list(self._grouped())

    @property
    def weight(self) -> int:
        """The mutants of a short kept case are cheap, and likely to touch what was new in it."""
        if self._kept_length:
            return 1 + (_EXCERPT_LENGTH // self._kept_length) ** 2
        return self.weighted_groups.bounds[-1]

    @cached_property
    def weighted_groups(self) -> Weighted[tuple[str, ...]]:
        """Peephole tests count more: a function of theirs is a rewrite or two of its own."""
        texts = self.entities.texts
        return Weighted(
            (1 + sum(not _BEYOND_NUMBERS.search(texts[name]) for name in names), names)
            for names in self.groups
        )

    def _grouped(self) -> Iterator[tuple[str, ...]]:
        group: list[str] = []
        length = 0
        for name in self.entities.definitions:
            group.append(name)
            if (length := length + len(self.entities.texts[name])) >= _EXCERPT_LENGTH:
                yield tuple(group)
                group, length = [], 0
        if group:
            yield tuple(group)


@lru_cache(maxsize=_SEEDS_KEPT)
def seed_file(seed: Seed, version: int) -> SeedFile:
    return SeedFile(seed, version)


@lru_cache(maxsize=_EXCERPTS_KEPT)
def excerpts(file: SeedFile, names: tuple[str, ...], target: Invocation) -> list[Excerpt]:
    """Those of the functions that can be read, for the triple and layout that `target` sets."""
    return list(_read(file, names, target))


def _read(file: SeedFile, names: Sequence[str], target: Invocation) -> Iterator[Excerpt]:
    module = None
    if file.entities.used_by(names, _LONGEST):
        module = check_text(_retargeted(file.entities.only(names), target), file.version).module
    if module is not None:
        if not module.ifuncs:
            _drop_metadata(module)
            wanted = set(map(plain_name, names))
            yield Excerpt([each for each in module.functions if each.name in wanted], file.version)
    elif half := len(names) // 2:
        yield from _read(file, names[:half], target)
        yield from _read(file, names[half:], target)


def _retargeted(text: str, target: Invocation) -> str:
    for key, value in (("triple", target.triple), ("datalayout", target.data_layout)):
        if value:
            text = f'target {key} = "{value}"\n' + re.sub(rf"(?m)^target\s+{key}\b.*", "", text)
    return text


def _drop_metadata(module: Module) -> None:
    for op in module.instructions():
        for kind in op.attachments.keys() - _KEPT_METADATA:
            del op.attachments[kind]


def _is_mutable(function: Function, version: int) -> bool:
    values = globals_used_by(function)
    used = [each for each in values if isinstance(each, Function)]
    ops = [op for each in used for op in each.instructions()]
    layout = DataLayout.parse(cast(Module, function.parent).data_layout, version)
    objects = [each.value_type for each in values if isinstance(each, GlobalVariable)]
    objects += [op.allocated_type for op in ops if isinstance(op, Alloca)]
    sizes = (layout.alloc_size(each) for each in objects if each.is_sized and not each.is_scalable)
    return (
        len(ops) <= _LARGEST_TO_MUTATE
        and sum(sizes) <= _MOST_BYTES
        and all(map(_is_ordinary, ops))
        and all(_is_modelled(each, version) for each in used)
    )


def _is_modelled(function: Function, version: int) -> bool:
    if function.is_intrinsic:
        intrinsic = intrinsic_named(function.name, version)
        return intrinsic is not None and f"llvm.{intrinsic.name}" in RULES
    return (
        not function.gc and not {"naked", "optnone"} & function.attributes.function.keywords.keys()
    )


def _is_ordinary(op: Instruction) -> bool:
    if isinstance(op, Call) and (op.tail is TailKind.MUSTTAIL or isinstance(op.callee, InlineAsm)):
        return False
    return op.type is not TOKEN and getattr(op.type, "count", 0) <= _MOST_LANES
