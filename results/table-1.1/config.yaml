name: table-1.1
title: 'Table 1.1: word clusters of the LA Times, Financial against Sports'
task: attribute-clustering
datasets: ['la1s(Financial,Sports)']
methods:
- name: Simple
  builtin: Simple
  estimator: ssac.learning.attribute_clusterer.AttributeClusterer
  params: {mode: supervised}
- name: UnSup
  builtin: UnSup
  estimator: ssac.learning.attribute_clusterer.AttributeClusterer
  params: {mode: unsupervised}
- name: Ours
  builtin: Ours
  estimator: ssac.learning.attribute_clusterer.AttributeClusterer
  params: {mode: iterative}
metrics: [agreement]
repeats: 2
seed: 0
compare_with: null
families: {}
notes: []
reproduce: true
protocol: published
labels: 5
attributes: 50
folds: 5
picture: true
record:
  format: 1
  versions: {ssac: 0.1.0, joblib: 1.6.0, matplotlib: 3.11.2, numba: 0.68.1, numpy: 2.4.6, pandas: 3.1.2, platformdirs: 4.16.0,
    pyarrow: 27.0.0, pydantic: 2.14.4, python: 3.11.7, rdata: 1.1.0, requests: 2.34.2, scikit-learn: 1.9.1, scipy: 1.17.1,
    threadpoolctl: 3.8.0}
  data:
    la1s(Financial,Sports): {checksum: 93749a4a79f418205e7583c8949ab916c06fa2010eae7b66817934e8aaa838d5, rows: 1293,
      attributes: 11025, classes: 2}
  incomplete: []
  files: [all-tables.csv, all-tables.md, all-tables.tex, clusters-1.csv, clusters-1.png, parallel-coordinates.png,
    report.html, scores.csv, spread.csv, table.csv, table.md, table.tex, tests.csv]
