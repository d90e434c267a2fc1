"""What the suites whose cases are IR text share: the case and its features."""

from llconform.cases.ir_text.case import IRText
from llconform.cases.ir_text.language import FEATURES, Feature, with_needs
from llconform.cases.ir_text.sameness import difference

__all__ = ["FEATURES", "Feature", "IRText", "difference", "with_needs"]
