name: few-labels-reviews
title: FewLabelClassifier and its two best peers on the Cohen reviews, where draws differ most
task: classification
datasets: [ACEInhibitors, ADHD, AtypicalA, ProtonP]
methods:
- {name: FewLabel, estimator: ssac.FewLabelClassifier, attributes: all, counts: true}
- {name: LogReg, estimator: ssac.experiments.peers.Logistic, attributes: all, counts: true}
- {name: SelfTraining, estimator: ssac.experiments.peers.SelfTraining, attributes: all, counts: true}
metrics: [auc, balanced-accuracy, brier]
repeats: 25
seed: 0
compare_with: null
families: {}
control: []
margin: null
notes: []
reproduce: false
protocol: strict
labels: 5
attributes: 50
classifier: naive-bayes
folds: 5
record:
  format: 1
  versions: {ssac: 0.1.0, bibtexparser: 2.1.0, graphlearning: 1.7.5, huggingface-hub: 2.9.0, joblib: 1.6.0, numba: 0.68.1,
    numpy: 2.4.6, openpyxl: 3.1.5, pandas: 3.1.2, pyarrow: 27.0.0, pydantic: 2.14.4, pylatexenc: '2.11', python: 3.11.7,
    pyyaml: 6.0.5, rdata: 1.1.0, rispy: 0.10.0, scikit-learn: 1.9.1, scikit-posthocs: 0.20.0, scipy: 1.17.1, sslearn: 1.1.0,
    textual: 8.2.8, threadpoolctl: 3.8.0, tokenizers: 0.23.3}
  data:
    ACEInhibitors: {checksum: f2b5c87030178993e41a182f84990d0dcd48463881c5d0d4a2239f13bfda290f, rows: 2544, attributes: 52627,
      classes: 2}
    ADHD: {checksum: da94d9b28a6d2fde960a651a2d66cd30df96151a0f9d7220479c4959cafbfda9, rows: 851, attributes: 24676,
      classes: 2}
    AtypicalA: {checksum: 23ad8fa5963c375f9c78c50b85f143b38131822b316122b696540df0251ad3a9, rows: 1120, attributes: 28232,
      classes: 2}
    ProtonP: {checksum: 04859c170647949a922c454e7c421b778144a6c6e12081ccb7f163c32927c2bb, rows: 1333, attributes: 32869,
      classes: 2}
  incomplete: []
  metrics:
    auc: {title: AUC, higher_is_better: true}
    balanced-accuracy: {title: Balanced accuracy, higher_is_better: true}
    brier: {title: Brier score, higher_is_better: false}
  bounds: []
  setting: {protocol: strict}
  files: [README.md, all-tables.csv, all-tables.md, all-tables.tex, paired-tests.csv, parallel-coordinates.pdf,
    parallel-coordinates.png, report.html, scores.csv, spread.csv, table.csv, table.md, table.tex, tests.csv]
