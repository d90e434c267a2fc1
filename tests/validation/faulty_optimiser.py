"""An implementation whose passes are edits of the text, some of them wrong."""

import os
import time

from llconform.adapters.adapter import Adapter, answers
from llconform.cases.transforms import PIPELINE, Transformed

EDITS = {
    "commute": ("add i32 %x, 1", "add i32 1, %x"),
    "add-nsw": ("add i32", "add nsw i32"),
    "break": ("ret i32 %sum", "ret i32 %missing"),
    "drop": ("@plus(", "@other("),
}


class Faulty(Adapter):
    name = "faulty"

    @answers(PIPELINE)
    def pipeline(self, case):
        text = case.text
        for name in case.pipeline.split(","):
            if name == "abort" and "@plus(" in text:
                os.abort()
            if name == "hang" and "@plus(" in text:
                time.sleep(60)
            text = text.replace(*EDITS.get(name, ("", "")))
        return Transformed(text)
