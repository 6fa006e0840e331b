name: study
title: ''
task: classification
datasets: ['wine(0,1)', 'wine(0,2)', 'wine(1,2)', 'digits(3,8)', breast-cancer, 'fbis(111,142)']
methods:
- {name: Simple, builtin: Simple, estimator: ssac.learning.competitors.LabeledOnlyClassifier}
- {name: Ideal, builtin: Ideal, estimator: ssac.learning.competitors.LabeledOnlyClassifier, all_labels: true}
metrics: [auc]
repeats: 2
seed: 0
compare_with: null
families: {}
notes: []
reproduce: true
protocol: strict
labels: [4, 8]
attributes: 50
classifier: naive-bayes
folds: 2
record:
  format: 1
  versions: {ssac: 0.1.0, joblib: 1.6.0, numba: 0.68.1, numpy: 2.4.6, pandas: 3.1.2, platformdirs: 4.16.0, pyarrow: 27.0.0,
    pydantic: 2.14.4, python: 3.11.7, rdata: 1.1.0, requests: 2.34.2, scikit-learn: 1.9.1, scipy: 1.17.1, threadpoolctl: 3.8.0}
  data:
    wine(0,1): {checksum: 83697a0d655e243e7ba6782c7a1825df33d95f6c2109a82f6305163ac319c775, rows: 130, attributes: 13,
      classes: 2}
    wine(0,2): {checksum: 883cc7c18c3529eb2b5512ee914bc68bddee4e99d9f80f1f0ffccbf76c9636d5, rows: 107, attributes: 13,
      classes: 2}
    wine(1,2): {checksum: fe5dd90f913737444e6df07bb73b1bcbb6ffa2cc7152f7b99ec38cb314c19be8, rows: 119, attributes: 13,
      classes: 2}
    digits(3,8): {checksum: dfab2d62daed62be51d4b8ce1f4563a6e16622958f9bd47a426baf27b00b68cf, rows: 357, attributes: 64,
      classes: 2}
    breast-cancer: {checksum: f7918fa5c217dc010ab79d48ccdfd4bf654c88169463ed9b2e48b42b93efd0ee, rows: 569, attributes: 30,
      classes: 2}
  incomplete: ['fbis(111,142)']
  files: [all-tables.csv, all-tables.md, all-tables.tex, critical-difference.png, curve-labels.png, parallel-coordinates.png,
    report.html, scores.csv, spread.csv, table.csv, table.md, table.tex, tests.csv]
