"""Says how far a classifier's answers can be trusted."""

from typing import Any

import numpy as np

from ssac.core.types import Ints
from ssac.encoding.roles import Roles
from ssac.encoding.target import Labels
from ssac.learning.few_label import FewLabelClassifier
from ssac.reports.summary import Summary
from ssac.workflows import findings


def add_trust(
    summary: Summary, classifier: FewLabelClassifier | None, labels: Labels, roles: Roles, audit: Ints
) -> dict[str, Any]:
    """Leads the summary with the answers, and gives the columns that go with them."""
    if classifier and classifier.positive is None:
        findings.add_novelty(summary, np.flatnonzero(classifier.is_novel_ & (labels.codes < 0)), roles.row_names)
    return {}
