"""The base learners: naive Bayes and C4.5."""

from ssac.classifiers.c45 import C45
from ssac.classifiers.naive_bayes import NaiveBayes

__all__ = ["C45", "NaiveBayes"]
