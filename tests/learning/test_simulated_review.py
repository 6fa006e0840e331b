import numpy as np
import pytest

from scripts import screening


def test_a_simulated_review_by_hand(monkeypatch):
    # 20 includes, then 180 excludes. The start holds one of each, and the rest are read in the table's order.
    truth = (np.arange(200) < 20).astype(int)
    monkeypatch.setattr(screening, "first_rows", lambda *_: np.array([199, 0]))
    found = screening.simulate(lambda y: np.flatnonzero(y < 0), truth, seed=0, batch=25)
    # The 19th include is the 20th decision. After the 21st, 179 rows are unread, and two includes among them would
    # miss the target. Both escape with chance u (u - 1) / (179 * 178), which is under 0.05 once u is 40.
    expected = {"wss95": 180 / 200 - 0.05, "auc_at_20": 1, "saved_at_stop": 40 / 200, "recall_at_stop": 1}
    assert found == pytest.approx(expected)
