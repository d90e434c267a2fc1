"""A young reimplementation, whose parser lacks some keywords and whose verifier some rules.

`YOUNG` lists those keywords and the ids of those rules.
"""

import os
import random
import re

from llconform.adapters.reference import WholeReference
from llconform.cases.outcomes import Level
from llconform.cases.text import Parsed, Reprinted
from llconform.cases.verify import Verdict
from llconform.reference.ir.model.attribute_table import ATTRIBUTES
from llconform.reference.ir.verifier import RULES
from llconform.suites.catalogue import requirements_of

_OTHERS = """freeze fence va_arg cmpxchg callbr indirectbr ifunc comdat fastcc swiftcc ghccc
    amdgpu_kernel linkonce_odr available_externally protected dllimport initialexec syncscope
    samesign disjoint nneg exact afn reassoc x86_fp80 bfloat uinc_wrap fmin nand acq_rel notail
    dso_local_equivalent no_cfi prologue partition externally_initialized inteldialect ueq frem"""
_FREE_TEXT = re.compile(r'"[^"]*"|;.*|[%@!$#][-\w.$\\]+|^[-\w.$]+:', re.MULTILINE)


def gaps(seed, keywords, rules):
    """So many keywords and rules. A larger number gives the same ones and more."""
    tested = {
        r.id for r in requirements_of(["verify"]) if r.level is Level.CORE and 22 in r.llvm_versions
    }
    attributes = [name for name, kind in ATTRIBUTES.items() if 22 in kind.versions]
    pools = (
        sorted({*attributes, *_OTHERS.split()} - {"align"}),
        [rule for rule in sorted(RULES) if f"verify.{rule}" in tested],
    )
    for pool in pools:
        random.Random(seed).shuffle(pool)
    return pools[0][:keywords], pools[1][:rules]


class Young(WholeReference):
    name, level, oldest_llvm_version = "young", Level.CORE, None

    def __init__(self):
        super().__init__(["text", "verify"])
        self.gaps = set(os.environ["YOUNG"].split())

    def error(self, text):
        for number, line in enumerate(_FREE_TEXT.sub("", text).split("\n"), 1):
            for word in re.findall(r"[a-z]\w*", line):
                if word in self.gaps:
                    return f"{number}:{line.index(word)}: unexpected token '{word}'"
        return None

    def handlers(self):
        sound = super().handlers()

        def reading(operation, rejection):
            return lambda case: (
                rejection(error) if (error := self.error(case.text)) else sound[operation](case)
            )

        def verify(case):
            if error := self.error(case.text):
                return Verdict(False, error)
            is_overlooked = case.fault and case.diagnosis.faults <= self.gaps
            return Verdict(True) if is_overlooked else sound["verify.module"](case)

        return {
            "text.parse": reading("text.parse", lambda error: Parsed(False, error)),
            "text.reprint": reading("text.reprint", lambda error: Reprinted(error=error)),
            "verify.module": verify,
        }
