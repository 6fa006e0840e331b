name: few-labels-held-out
title: "FewLabelClassifier on the tasks that were set aside, five labels"
task: classification
datasets:
  - "fbis(202,118)"
  - "fbis(187,12)"
  - "ohscal(Pregnancy,Risk-Factors)"
  - "ohscal(Prognosis,Receptors)"
  - "ohscal(In-Vitro,Molecular-Sequence-Data)"
  - "la1s(Foreign,National)"
  - "la1s(Entertainment,Metro)"
  - "re0(interest,gnp)"
  - "oh0(Fundus-Oculi,Ethics)"
  - "tr11(3,4)"
  - "tr41(357,353)"
  - "wap(People,Television)"
  - BB
  - CalciumC
  - "khan(EWS,RMS)"
  - vote
  - labor
  - Heart
  - Cancer
  - Liver
  - "USPS(3,5)"
  - "USPS(4,9)"
  - COIL-20
  - soybean
methods:
  - {name: FewLabel, estimator: ssac.FewLabelClassifier, attributes: all, counts: true}
  - {name: LogReg, estimator: ssac.experiments.peers.Logistic, attributes: all, counts: true}
  - {name: SelfTraining, estimator: ssac.experiments.peers.SelfTraining, attributes: all, counts: true}
  - {name: LabelSpreading, estimator: ssac.experiments.peers.Spreading, attributes: all, counts: true}
  - {name: KMeans, estimator: ssac.experiments.peers.SphericalKMeans, attributes: all, counts: true}
  - {name: Poisson, estimator: ssac.experiments.peers.Poisson, requires: [graphlearning], attributes: all, counts: true}
  - {name: NoClusters, estimator: ssac.experiments.ablations.NoClusters, attributes: all, counts: true}
  - {name: RandomClusters, estimator: ssac.experiments.ablations.RandomClusters, attributes: all, counts: true}
  - {name: Components, estimator: ssac.experiments.ablations.PrincipalComponents, attributes: all, counts: true}
  - {name: AllLabels, estimator: ssac.experiments.peers.Logistic, all_labels: true, attributes: all, counts: true}
metrics: [auc, balanced-accuracy, brier]
labels: 5
folds: 5
repeats: 4
seed: 0
reproduce: false
families:
  text pairs:
    - "fbis(202,118)"
    - "fbis(187,12)"
    - "ohscal(Pregnancy,Risk-Factors)"
    - "ohscal(Prognosis,Receptors)"
    - "ohscal(In-Vitro,Molecular-Sequence-Data)"
    - "la1s(Foreign,National)"
    - "la1s(Entertainment,Metro)"
  other text:
    - "re0(interest,gnp)"
    - "oh0(Fundus-Oculi,Ethics)"
    - "tr11(3,4)"
    - "tr41(357,353)"
    - "wap(People,Television)"
  Cohen reviews:
    - BB
    - CalciumC
  genes:
    - "khan(EWS,RMS)"
  tables:
    - vote
    - labor
    - Heart
    - Cancer
    - Liver
  images:
    - "USPS(3,5)"
    - "USPS(4,9)"
  multi-class:
    - COIL-20
    - soybean
notes:
  - NoClusters, RandomClusters and Components are FewLabel with its attribute clusters removed or replaced.
  - AllLabels is LogReg with every training label. It is a bound, not a rival.
  - sslearn's three learners are slow, and run in few-labels alone.
