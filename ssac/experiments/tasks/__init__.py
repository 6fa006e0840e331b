"""One module for each kind of experiment. `task: missing-at-prediction` is `missing_at_prediction.TASK`."""
