"""Multiple imputation: chained equations, with a Bayesian bootstrap and predictive mean matching."""

from ssac.missing.draws.record import TableDraws
from ssac.missing.draws.tables import N_ITER, draw_tables

__all__ = ["N_ITER", "TableDraws", "draw_tables"]
