name: clustering-views
title: The ensemble's views on wide data
task: clustering
datasets: [COIL-20, khan, tr11, tr41, oh0]
methods:
- {name: PCKMeans, builtin: PCKMeans, estimator: ssac.constrained.PCKMeans, given: pairs}
- name: ESSC-clusters
  builtin: ESSC-clusters
  estimator: ssac.constrained.BoostedEnsemble
  params: {views: clusters}
  given: pairs
- name: ESSC-random
  builtin: ESSC-random
  estimator: ssac.constrained.BoostedEnsemble
  params: {views: random}
  given: pairs
- name: ESSC-all
  builtin: ESSC-all
  estimator: ssac.constrained.BoostedEnsemble
  params: {views: all}
  given: pairs
metrics: [nmi]
repeats: 5
seed: 0
compare_with: null
families: {}
control: []
margin: null
notes: []
reproduce: true
constraints: 200
seeds: 5
noise: 0.0
record:
  format: 1
  versions: {ssac: 0.1.0, bibtexparser: 2.1.0, huggingface-hub: 2.9.0, joblib: 1.6.0, numba: 0.68.1, numpy: 2.4.6,
    openpyxl: 3.1.5, pandas: 3.1.2, pyarrow: 27.0.0, pydantic: 2.14.4, pylatexenc: '2.11', python: 3.11.7, python-calamine: 0.12.0,
    pyyaml: 6.0.5, rdata: 1.1.0, rispy: 0.10.0, scikit-learn: 1.9.1, scikit-posthocs: 0.20.0, scipy: 1.17.1, textual: 8.2.8,
    threadpoolctl: 3.8.0, tokenizers: 0.23.3}
  data:
    COIL-20: {checksum: 3a750b39d50731d3d43af97ab5101bd005447e3acf9c57e29b6d8126256cc29d, rows: 1440, attributes: 1024,
      classes: 20}
    khan: {checksum: 06cb20eeb5cc9b58b3174a91b689a6ce7ef0d2493aa0532e82e1751b9101f6ea, rows: 63, attributes: 2308,
      classes: 4}
    tr11: {checksum: c1418a7e646b59835c4c12a5b5f850c1476a92bc3c7ecc16fcdded2989a16263, rows: 414, attributes: 6429,
      classes: 9}
    tr41: {checksum: ac314f500a6ecb5726d37b14d7f718bc43b4fe91416f1043ab7d3d086aa3ca67, rows: 878, attributes: 7454,
      classes: 10}
    oh0: {checksum: 0d3d64baec4c04a445edcae50da7bdb70e85e335cfe674687ffe5414208d757c, rows: 1003, attributes: 3182,
      classes: 10}
  incomplete: []
  metrics:
    nmi: {title: NMI, higher_is_better: true}
  bounds: []
  setting: {}
  files: [README.md, critical-difference.pdf, critical-difference.png, paired-tests.csv, parallel-coordinates.pdf,
    parallel-coordinates.png, report.html, scores.csv, spread.csv, table.csv, table.md, table.tex, tests.csv, verdicts.csv]
