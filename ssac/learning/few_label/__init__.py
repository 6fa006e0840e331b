"""The recommended learner for a table with very few labels."""

from ssac.learning.few_label.classifier import Driver, FewLabelClassifier, suggest_rows
from ssac.learning.few_label.state import from_arrays, to_arrays

__all__ = ["Driver", "FewLabelClassifier", "from_arrays", "suggest_rows", "to_arrays"]
