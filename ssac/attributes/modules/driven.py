"""Modules that the class drives, which labels can show where the columns alone cannot."""

import numpy as np

from ssac.attributes.modules.columns import UnitColumns
from ssac.attributes.modules.evidence import pair_evidence, search_cost
from ssac.attributes.modules.mixture import WEAKEST, Mixture
from ssac.attributes.modules.search import with_directions
from ssac.core.indicators import group_members
from ssac.core.matrices import unit_rows
from ssac.core.types import Floats, Ints


def with_class_modules(mixture: Mixture, codes: Ints) -> Mixture:
    """Each class against the rest is a seed and then a known factor. Both start from the columns in no module."""
    known = np.flatnonzero(codes >= 0)
    classes = np.unique(codes[known], return_inverse=True)[1]
    if not classes.any():
        return mixture
    # Of two classes, one says it all.
    contrasts = _centred(group_members(classes, classes.max() + 1)[: 1 if classes.max() == 1 else None])
    directions: np.ndarray = np.zeros((len(contrasts), len(codes)), np.float32)
    directions[:, known] = contrasts
    seeded = with_directions(mixture, directions).refined()
    mixture = seeded if len(seeded.sizes) > len(mixture.sizes) else mixture

    columns = mixture.columns
    vectors, n_known = _centred(columns.vectors[:, known]), columns.n_known * len(known) / len(codes)
    labelled = UnitColumns(vectors, columns.row_weights[known], n_known, columns.sources)
    for contrast in contrasts:
        mixture = _with_followers(mixture, labelled, contrast)
    return mixture


def _with_followers(mixture: Mixture, labelled: UnitColumns, contrast: Floats) -> Mixture:
    """Adds the free columns nearest the contrast, as many as lie furthest beyond chance together."""
    r = labelled.vectors @ contrast
    order = np.argsort(-abs(r), kind="stable")
    order = order[np.sort(np.unique(labelled.sources[order], return_index=True)[1])]
    order = order[~np.isin(labelled.sources[order], labelled.sources[mixture.members]) & (abs(r[order]) >= WEAKEST)]
    if len(order) < 2:
        return mixture
    rest = order[1:]  # One column that mirrors the class must not carry others in with it.
    sizes, skew = np.arange(1, len(order)), (contrast**3).sum() * len(contrast) ** 0.5
    usual, n_rows, skews = (part[rest].cumsum() / sizes for part in (abs(r), labelled.n_known, abs(labelled.skews)))
    gains = sizes * pair_evidence(usual, n_rows, skews * skew) - search_cost(sizes, len(labelled))
    last = gains.argmax()
    chosen, signs = order[: last + 2], np.where(r < 0, -1.0, 1.0)
    labels = np.full(len(r), -1)
    labels[chosen] = 0
    # Effects of the class correlate with each other through it. Its causes need not, and are no module.
    if gains[last] <= 0 or Mixture(mixture.columns, labels, signs).cohesion[0] < usual[last] ** 2 / 2:
        return mixture
    return mixture.with_seeds(labels, signs).merged()


def _centred(vectors: Floats) -> Floats:
    return unit_rows(vectors - vectors.mean(axis=1, keepdims=True))
