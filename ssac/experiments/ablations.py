"""FewLabelClassifier with its attribute clusters removed or replaced, to show what they add."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ssac.attributes.sketch import ROUNDS, SketchClusters, most_varied, sketch_clusters, sketch_columns
from ssac.core.matrices import select_columns, unit_rows
from ssac.core.types import Floats, Matrix
from ssac.learning.few_label import FewLabelClassifier


class NoClusters(FewLabelClassifier):
    """The same scaling and regression, with no clusters and so no graph."""

    @staticmethod
    def _cluster(rows: Matrix, weights: Floats, random: np.random.RandomState) -> SketchClusters:
        return SketchClusters(np.zeros(0, dtype=np.intp), np.zeros(0, dtype=np.intp), np.zeros(0))


class RandomClusters(FewLabelClassifier):
    """Clusters of the same sizes with members drawn at random, each scored along its own main axis."""

    @staticmethod
    def _cluster(rows: Matrix, weights: Floats, random: np.random.RandomState) -> SketchClusters:
        real = sketch_clusters(rows, weights, random)
        sketch = sketch_columns(select_columns(rows, real.members), weights[real.members], random)
        shuffled = SketchClusters(real.members, random.permutation(real.labels), np.ones(len(sketch)))
        for _ in range(ROUNDS):
            centres = unit_rows(shuffled.pooling(np.ones(len(sketch))).T @ sketch)
            shuffled.loadings = (sketch * centres[shuffled.labels]).sum(axis=1)
        return shuffled


class PrincipalComponents(FewLabelClassifier):
    """Principal components in the place of the clusters."""

    @staticmethod
    def _cluster(rows: Matrix, weights: Floats, random: np.random.RandomState) -> SketchClusters:
        members = most_varied(rows, weights)
        sketch = sketch_columns(select_columns(rows, members), weights[members], random)
        return _Components(members, np.zeros_like(members), np.ones(len(members)), sketch)


@dataclass
class _Components(SketchClusters):
    sketch: Floats

    def pooling(self, weights: Floats) -> Matrix:
        return sparse.csr_array(np.linalg.qr(self.sketch * weights[:, None])[0])
