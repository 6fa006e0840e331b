name: few-labels
title: "FewLabelClassifier and its peers, from 3 to 50 labels"
task: classification
datasets: [few-labels, multi-class]
methods:
  - {name: FewLabel, estimator: ssac.FewLabelClassifier, attributes: all, counts: true}
  - {name: LogReg, estimator: ssac.experiments.peers.Logistic, attributes: all, counts: true}
  - {name: SelfTraining, estimator: ssac.experiments.peers.SelfTraining, attributes: all, counts: true}
  - {name: LabelSpreading, estimator: ssac.experiments.peers.Spreading, attributes: all, counts: true}
  - {name: KMeans, estimator: ssac.experiments.peers.SphericalKMeans, attributes: all, counts: true}
  - {name: Poisson, estimator: ssac.experiments.peers.Poisson, requires: [graphlearning], attributes: all, counts: true}
  - {name: CoTraining, estimator: ssac.experiments.peers.CoTraining, requires: [sslearn], attributes: all, counts: true}
  - {name: Rasco, estimator: ssac.experiments.peers.Rasco, requires: [sslearn], attributes: all, counts: true}
  - {name: TriTraining, estimator: ssac.experiments.peers.TriTraining, requires: [sslearn], attributes: all, counts: true}
  - {name: NoClusters, estimator: ssac.experiments.ablations.NoClusters, attributes: all, counts: true}
  - {name: RandomClusters, estimator: ssac.experiments.ablations.RandomClusters, attributes: all, counts: true}
  - {name: Components, estimator: ssac.experiments.ablations.PrincipalComponents, attributes: all, counts: true}
  - {name: AllLabels, estimator: ssac.experiments.peers.Logistic, all_labels: true, attributes: all, counts: true}
metrics: [auc, balanced-accuracy, brier]
labels: [5, 3, 10, 50]
folds: 3
repeats: 1
seed: 0
reproduce: false
families:
  fbis and ohscal: [text-pairs]
  other text: [extra-pairs]
  Cohen reviews: [reviews]
  genes: [microarray]
  UCI: [uci]
  all two-class: [few-labels]
  multi-class: [multi-class]
notes:
  - NoClusters, RandomClusters and Components are FewLabel with its attribute clusters removed or replaced.
  - AllLabels is LogReg with every training label. It is a bound, not a rival.
