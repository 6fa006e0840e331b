"""FewLabelClassifier with its attribute clusters removed or replaced, to show what they add."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ssac.core.types import Floats, Matrix
from ssac.learning.few_label import FewLabelClassifier
from ssac.learning.few_label.algebra import take, unit
from ssac.learning.few_label.clusters import ROUNDS, Clusters, most_varied, sketch_columns


class NoClusters(FewLabelClassifier):
    """The same scaling and regression, with no clusters and so no graph."""

    @staticmethod
    def _cluster(rows: Matrix, weights: Floats, random: np.random.RandomState) -> Clusters:
        return Clusters(np.zeros(0, dtype=np.intp), np.zeros(0, dtype=np.intp), np.zeros(0))


class RandomClusters(FewLabelClassifier):
    """Clusters of the same sizes with members drawn at random, each scored along its own main axis."""

    @staticmethod
    def _cluster(rows: Matrix, weights: Floats, random: np.random.RandomState) -> Clusters:
        real = Clusters.of(rows, weights, random)
        sketch = sketch_columns(take(rows, real.members), weights[real.members], random)
        shuffled = Clusters(real.members, random.permutation(real.labels), np.ones(len(sketch)))
        for _ in range(ROUNDS):
            centres = unit(shuffled.pooling(np.ones(len(sketch))).T @ sketch)
            shuffled.loadings = (sketch * centres[shuffled.labels]).sum(axis=1)
        return shuffled


class PrincipalComponents(FewLabelClassifier):
    """Principal components in the place of the clusters."""

    @staticmethod
    def _cluster(rows: Matrix, weights: Floats, random: np.random.RandomState) -> Clusters:
        members = most_varied(rows, weights)
        sketch = sketch_columns(take(rows, members), weights[members], random)
        return _Components(members, np.zeros_like(members), np.ones(len(members)), sketch)


@dataclass
class _Components(Clusters):
    sketch: Floats

    def pooling(self, stress: Floats) -> Matrix:
        return sparse.csr_array(np.linalg.qr(self.sketch * stress[:, None])[0])
