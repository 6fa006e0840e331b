import numpy as np
import pytest
from sklearn.preprocessing import normalize

from ssac.attributes.balanced import MOST_COMPARED, balanced_clusters


@pytest.mark.parametrize("n_columns", [200, MOST_COMPARED + 184])
def test_clusters_are_bounded_and_keep_related_columns_together(n_columns):
    rng = np.random.default_rng(0)
    factors = rng.permutation(n_columns) % 2
    signs = rng.choice([-1, 1], (n_columns, 1))
    sketch = normalize(signs * np.eye(30)[factors] + rng.normal(0, 0.05, (n_columns, 30)))
    clusters = balanced_clusters(sketch, np.full(n_columns, 2), size=40, most_neighbours=10)
    assert sorted(clusters.members) == list(range(n_columns))
    assert clusters.n_clusters == n_columns // 20
    for label, (members, neighbours) in enumerate(zip(clusters.by_cluster(), clusters.neighbours, strict=True)):
        assert (len(members), len(neighbours)) == (20, 5)
        assert (clusters.by_column(n_columns)[members] == label).all()
        assert not set(members) & set(neighbours)
        assert len(set(factors[members]) | set(factors[neighbours])) == 1
