"""What every way of clustering attributes gives.

`linkage` cuts the tree of a full similarity matrix, `hierarchy` extends a tree of landmarks to any number of columns,
`sketch` runs k-means on short vectors, and `balanced` makes clusters of bounded size. Each adds what only it knows.
"""

from dataclasses import dataclass

import numpy as np

from ssac.core.types import Ints


@dataclass
class AttributeClusters:
    """The positions of the clustered columns, and the cluster of each: numbered from 0, with none empty."""

    members: Ints
    labels: Ints

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max(initial=-1)) + 1

    def by_column(self, n_columns: int) -> Ints:
        """Each column's cluster, or -1 if it is in none."""
        labels = np.full(n_columns, -1)
        labels[self.members] = self.labels
        return labels

    def by_cluster(self) -> list[Ints]:
        """Each cluster's columns, in the order of `members`."""
        in_order = self.members[self.labels.argsort(kind="stable")]
        return np.split(in_order, np.bincount(self.labels).cumsum())[:-1]
