"""The recommended learner for a table with very few labels."""

from ssac.learning.few_label.classifier import FewLabelClassifier, WordsOnlyWarning, suggest_rows
from ssac.learning.few_label.drivers import Driver
from ssac.learning.few_label.label_check import LabelCheck
from ssac.learning.few_label.state import from_arrays, to_arrays

__all__ = ["Driver", "FewLabelClassifier", "LabelCheck", "WordsOnlyWarning", "from_arrays", "suggest_rows", "to_arrays"]
