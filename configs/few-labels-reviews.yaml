name: few-labels-reviews
title: "FewLabelClassifier and its two best peers on the Cohen reviews, where draws differ most"
task: classification
datasets: [reviews]
methods:
  - {name: FewLabel, estimator: ssac.FewLabelClassifier, attributes: all, counts: true}
  - {name: LogReg, estimator: ssac.experiments.peers.Logistic, attributes: all, counts: true}
  - {name: SelfTraining, estimator: ssac.experiments.peers.SelfTraining, attributes: all, counts: true}
metrics: [auc, balanced-accuracy, brier]
labels: 5
folds: 5
repeats: 25
seed: 0
reproduce: false
