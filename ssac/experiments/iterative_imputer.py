"""An import path for scikit-learn's IterativeImputer, which has to be switched on before a config can name it."""

from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

__all__ = ["IterativeImputer"]
