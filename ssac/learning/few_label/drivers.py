"""The attribute clusters that speak for each class."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ssac.attributes.sketch import SketchClusters
from ssac.core.matrices import reciprocal, select_columns
from ssac.core.types import Floats, Ints, Matrix
from ssac.encoding.frames import Columns
from ssac.learning.few_label.scaling import Scaling

# A member is listed if it tells at least this share of what its cluster's best does.
LEAST_SHARE = 0.05


@dataclass(frozen=True)
class Driver:
    """An attribute cluster that speaks for a class.

    Attributes
    ----------
    label : object
        The class.
    columns : ndarray of int
        Positions in X of the cluster's attributes, most telling first.
    signs : ndarray of int
        For each, 1 if a high value speaks for the class and -1 if a low one does.
    weight : float
        The cluster's share of all that speaks for the class, from 0 to 1.
    levels : tuple
        For each nominal attribute the level that speaks for the class, and None for the others.
    """

    label: Any
    columns: Ints
    signs: Ints
    weight: float
    levels: tuple[Any, ...]


def class_covariances(sample: Matrix, clusters: SketchClusters, probabilities: Floats) -> Floats:
    """Members by classes: how each clustered attribute varies with each class's probability."""
    return select_columns(sample, clusters.members).T @ (probabilities - probabilities.mean(axis=0)) / sample.shape[0]


def class_drivers(
    label: Any, covariances: Floats, clusters: SketchClusters, scaling: Scaling, columns: Columns
) -> Iterator[Driver]:
    """Strongest first. A word or level speaks for a class by its presence only."""
    sources, levels = scaling.sources[clusters.members], scaling.levels[clusters.members]
    by_presence = (clusters.members < len(scaling.counts.columns)) | (levels >= 0)
    strength = np.where(by_presence & (covariances < 0), 0, covariances**2)
    shares = np.bincount(clusters.labels, strength) * reciprocal(strength.sum())
    order = np.argsort(-strength)[: np.count_nonzero(strength)]
    for cluster in np.argsort(-shares)[: np.count_nonzero(shares)]:
        members = order[clusters.labels[order] == cluster]
        members = members[strength[members] >= LEAST_SHARE * strength[members[0]]]
        members = members[np.sort(np.unique(sources[members], return_index=True)[1])]
        named = tuple(columns.levels[sources[j]][levels[j]] if levels[j] >= 0 else None for j in members)
        signs = np.sign(covariances[members]).astype(int)
        yield Driver(label, sources[members], signs, float(shares[cluster]), named)
