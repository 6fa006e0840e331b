"""Algorithm 2, reclustering by any distance between attributes."""

from collections.abc import Callable

from ssac.attributes.distances import Distance
from ssac.classifiers.naive_bayes import NaiveBayes
from ssac.core.types import Floats, Ints, Matrix
from ssac.learning.loop import grow_labels
from ssac.learning.strategies import Reclustering
from ssac.learning.training_set import TrainingSet


def grow_by_distance(
    X: Matrix, codes: Ints, n_classes: int, n_levels: Ints, distance: Callable[[Matrix, Ints], Distance]
) -> Ints:
    """A label for every row."""
    training = TrainingSet(X, n_classes, n_levels)
    return grow_labels(_ByDistance(training, distance), codes, training.ties).labels


class _ByDistance(Reclustering):
    def __init__(self, training: TrainingSet, distance: Callable[[Matrix, Ints], Distance]) -> None:
        super().__init__(training, NaiveBayes())
        self.distance = distance

    def similarity(self, columns: Ints) -> Floats:
        return 1 - self.distance(self.training.X, self.training.y).among(columns)
