import numpy as np
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from ssac.constrained import BoostedEnsemble, PCKMeans


def test_beats_one_pckmeans_on_free_rows_when_a_fifth_is_flipped(draw_pairs):
    X, y = load_digits(return_X_y=True)
    gains = []
    for seed in range(4):
        pairs = draw_pairs(y[:900], 400, seed, noise=0.2)
        ensemble, single = (kind(10, random_state=seed).fit_predict(X, **pairs) for kind in (BoostedEnsemble, PCKMeans))
        gains.append(np.subtract(*(normalized_mutual_info_score(y[900:], got[900:]) for got in (ensemble, single))))
    assert np.mean(gains) > 0.01


def test_breaks_the_flipped_constraints_and_no_others(blobs, draw_pairs):
    X, y = blobs
    pairs = draw_pairs(y, 150, noise=0.2)
    flipped = {
        tuple(sorted(pair))
        for name, given in pairs.items()
        for pair in given.tolist()
        if (y[pair[0]] == y[pair[1]]) != (name == "must_link")
    }
    model = BoostedEnsemble(3, random_state=0).fit(X, **pairs)
    assert adjusted_rand_score(model.labels_, y) == 1
    assert set(map(tuple, model.broken_pairs_.tolist())) == flipped


def test_only_cluster_views_take_half_of_every_family_of_columns():
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(200, 24)), 5, axis=1) + rng.normal(0, 0.1, (200, 120))

    def shares(views):
        members = BoostedEnsemble(2, n_estimators=3, views=views, random_state=0).fit(X).members_
        assert len({tuple(member.columns) for member in members}) == 3
        return {count for member in members for count in np.bincount(member.columns // 5, minlength=24)}

    assert shares("clusters") == {3}
    assert len(shares("random")) > 3
