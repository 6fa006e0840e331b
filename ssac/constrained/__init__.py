"""Clustering of rows from seeds or pairwise constraints."""

from ssac.constrained.active import Answers, ask_pairs
from ssac.constrained.agglomerative import ConstrainedAgglomerative
from ssac.constrained.base import RowClusterer
from ssac.constrained.constraints.conflicts import ConstraintConflict
from ssac.constrained.constraints.supervision import MAX_WEIGHT, Pairs
from ssac.constrained.engine.cluster_sums import cluster_profiles
from ssac.constrained.engine.points import as_numbers
from ssac.constrained.ensemble import BoostedEnsemble
from ssac.constrained.few_label.clusterer import FewLabelClusterer
from ssac.constrained.kmeans import ConstrainedKMeans, COPKMeans, SeededKMeans
from ssac.constrained.penalised import ConstrainedKMedians, MPCKMeans, PCKMeans
from ssac.constrained.scaling import comparable
from ssac.constrained.selection import Choice, choose_n_clusters

__all__ = [
    "MAX_WEIGHT",
    "Answers",
    "BoostedEnsemble",
    "COPKMeans",
    "Choice",
    "ConstrainedAgglomerative",
    "ConstrainedKMeans",
    "ConstrainedKMedians",
    "ConstraintConflict",
    "FewLabelClusterer",
    "MPCKMeans",
    "PCKMeans",
    "Pairs",
    "RowClusterer",
    "SeededKMeans",
    "as_numbers",
    "ask_pairs",
    "choose_n_clusters",
    "cluster_profiles",
    "comparable",
]
