"""Fills pickled tables with whichever ssac is on the path, so that an earlier release gets the same gaps."""

import sys

import numpy as np
import pandas as pd

from ssac import ClusterImputer


def fill(gappy: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    """The filled table and the expected errors. Given a `y`, it fills skip patterns too."""
    imputer = ClusterImputer()
    return imputer.fit_transform(gappy, np.zeros(len(gappy))), imputer.expected_error_


if __name__ == "__main__":
    pd.to_pickle([fill(table) for table in pd.read_pickle(sys.argv[1])], sys.argv[2])
