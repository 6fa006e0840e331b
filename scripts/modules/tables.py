"""The tables of the study: a seeded family with planted modules, and real gene sets."""

import zlib
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

SHAPES = [(40, 20), (100, 20), (500, 20), (40, 200), (100, 200), (500, 200), (40, 2000), (100, 2000), (300, 2000)]
WIDEST = (100, 20_000)
KINDS = ("reals", "counts", "correlated", "outliers")
GENE_SETS = ("alon", "chowdary", "golub", "gravier", "khan", "shipp", "singh", "pbmc")


class Planted(NamedTuple):
    """A table's recipe. Modules have 3 to 300 columns, and a quarter to nine tenths of the columns are noise.

    Loadings differ within and between modules, and a fifth are negative. "counts" are negative binomial, with
    library sizes and low means. In "correlated" every two factors correlate by 0.4, and columns have their own units.
    "outliers" has heavy tails, and one row in 30 is five times as spread.
    """

    n_rows: int
    n_columns: int
    kind: str
    seed: int
    pure_noise: bool = False

    def draw(self) -> tuple[np.ndarray, np.ndarray]:
        """The table, and each column's module or -1."""
        n, p = self.n_rows, self.n_columns
        rng = np.random.default_rng(zlib.crc32(repr(tuple(self)).encode()))
        truth = rng.permutation(self._modules(rng))
        factors = rng.normal(size=(n, truth.max() + 2))
        if self.kind == "correlated":
            factors = 0.6**0.5 * factors + 0.4**0.5 * rng.normal(size=(n, 1))
        loadings = (rng.uniform(0.65, 0.85, truth.max() + 2)[truth] + rng.uniform(-0.12, 0.12, p)) * (truth >= 0)
        loadings *= rng.choice([-1, 1], p, p=[0.2, 0.8])
        noise = rng.standard_t(3, (n, p)) / 3**0.5 if self.kind == "outliers" else rng.normal(size=(n, p))
        X = factors[:, truth] * loadings + noise * np.sqrt(1 - loadings**2)
        if self.kind == "outliers":
            X[: n // 30] *= 5
        if self.kind == "correlated":
            X = (X + rng.normal(0, 3, p)) * rng.lognormal(0, 1, p)
        if self.kind == "counts":
            means = np.exp(0.8 * X + rng.normal(3, 1.5, p) + rng.normal(0, 0.4, (n, 1)))
            X = rng.negative_binomial(10, 10 / (10 + means)).astype(float)
        return X, truth

    def _modules(self, rng: np.random.Generator) -> np.ndarray:
        p, truth, start = self.n_columns, np.full(self.n_columns, -1), 0
        end = 0 if self.pure_noise else round(p * (1 - rng.uniform(0.25, 0.5 if p < 100 else 0.9)))
        while end - start >= 3:
            size = round(np.exp(rng.uniform(np.log(3), np.log(min(300, max(6, end / 2))))))
            truth[start : min(start + size, end)], start = truth.max() + 1, start + size
        return truth


def family(seed: int, widest: bool = True) -> list[Planted]:
    tables = [Planted(*shape, kind, seed) for shape, kind in product(SHAPES, KINDS)]
    return tables + [Planted(*WIDEST, "reals", seed)] * widest


def gene_set(name: str, folder: Path) -> np.ndarray:
    """Samples by genes, as published."""
    if name == "pbmc":
        import anndata

        return anndata.read_h5ad(folder / "tables/pbmc68k_reduced.h5ad").raw.X.toarray().astype(float)
    import rdata

    return np.asarray(rdata.read_rda(folder / f"genes/{name}.RData", default_encoding="utf-8")[name]["x"], float)


def log_intensities(X: np.ndarray) -> np.ndarray:
    """With a floor at their lower quartile. Some sets come logged."""
    return np.log2(X.clip(max(1, np.quantile(X, 0.25)))) if X.max() > 100 else X


def most_variable(X: np.ndarray, n_genes: int) -> np.ndarray:
    return X[:, np.sort(np.argsort(-X.var(axis=0))[:n_genes])]


def halves(X: np.ndarray, seed: int) -> list[np.ndarray]:
    return [X[rows] for rows in np.array_split(np.random.default_rng(seed).permutation(len(X)), 2)]
