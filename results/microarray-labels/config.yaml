name: microarray-labels
title: Six other microarray sets (not GEMLeR), by the number of labels
task: classification
datasets: [alon, golub, singh, shipp, gravier, chowdary]
methods:
- {name: Simple, builtin: Simple, estimator: ssac.learning.competitors.LabeledOnlyClassifier}
- name: Random
  builtin: Random
  estimator: ssac.learning.competitors.CoTrainingClassifier
  params: {split: random}
- name: Entropy
  builtin: Entropy
  estimator: ssac.learning.competitors.CoTrainingClassifier
  params: {split: entropy}
- {name: Co-Style, builtin: Co-Style, estimator: ssac.learning.competitors.CoStyleClassifier}
- name: UnSup
  builtin: UnSup
  estimator: ssac.learning.competitors.CoTrainingClassifier
  params: {split: correlation}
- {name: Self, builtin: Self, estimator: ssac.learning.competitors.SelfTrainingClassifier}
- {name: Ours, builtin: Ours, estimator: ssac.learning.multi_view.MultiViewClassifier}
- {name: Ideal, builtin: Ideal, estimator: ssac.learning.competitors.LabeledOnlyClassifier, all_labels: true}
metrics: [auc]
repeats: 10
seed: 0
compare_with: null
families: {}
control: []
margin: null
notes: []
reproduce: true
protocol: published
labels: [5, 3, 10]
attributes: 50
classifier: naive-bayes
folds: 5
record:
  format: 1
  versions: {ssac: 0.1.0, bibtexparser: 2.1.0, huggingface-hub: 2.9.0, joblib: 1.6.0, numba: 0.68.1, numpy: 2.4.6,
    openpyxl: 3.1.5, pandas: 3.1.2, pyarrow: 27.0.0, pydantic: 2.14.4, pylatexenc: '2.11', python: 3.11.7, pyyaml: 6.0.5,
    rdata: 1.1.0, rispy: 0.10.0, scikit-learn: 1.9.1, scikit-posthocs: 0.20.0, scipy: 1.17.1, textual: 8.2.8, threadpoolctl: 3.8.0,
    tokenizers: 0.23.3}
  data:
    alon: {checksum: 740983b71b6336e040bb8b3e4df1511dc00e67d5feea4b28547848035ddabac1, rows: 62, attributes: 2000,
      classes: 2}
    golub: {checksum: 4db2dfac93bda8b4010ec9ccbf6b9cd7cd45691be4a98ee6d2f0fb31d8415721, rows: 72, attributes: 7129,
      classes: 2}
    singh: {checksum: d5eb0947b6974a7f6b1d3768ed4cbae98211926229be378a190cdc19b9badd8b, rows: 102, attributes: 12600,
      classes: 2}
    shipp: {checksum: 9fa75b382e71c9274bfe520046d9b32d2ad72f21eefdd6c1d0d9a24db45fc3f8, rows: 77, attributes: 7129,
      classes: 2}
    gravier: {checksum: ab21be5a816b420e080da2a819465c62343ef9e4c0b9dae2f25d0583b007a54a, rows: 168, attributes: 2905,
      classes: 2}
    chowdary: {checksum: 07a2fd37237a3c885e4d14859bf879ff67237ee9dbde25c34724f063ebdece12, rows: 104, attributes: 22283,
      classes: 2}
  incomplete: []
  metrics:
    auc: {title: AUC, higher_is_better: true}
  bounds: [Ideal]
  setting: {protocol: published, labels: 5}
  files: [README.md, all-tables.csv, all-tables.md, all-tables.tex, averages.tex, critical-difference.pdf, critical-difference.png,
    curve-labels.pdf, curve-labels.png, paired-tests.csv, parallel-coordinates.pdf, parallel-coordinates.png, report.html,
    scores.csv, spread.csv, table.csv, table.md, table.tex, tests.csv, verdicts.csv]
