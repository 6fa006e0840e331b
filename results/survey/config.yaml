name: survey
title: The survey's four tables, with two image sets and a text set
task: clustering
datasets: [Heart, Diabetes, Cancer, Liver, COIL-20, USPS, tr41]
methods:
- {name: SSC, builtin: SSC, estimator: ssac.constrained.SeededKMeans, given: seeds}
- {name: ALSSC, builtin: ALSSC, estimator: ssac.constrained.PCKMeans, given: active}
- {name: UMC, builtin: UMC, estimator: ssac.constrained.MPCKMeans, given: pairs}
- {name: ICSSC, builtin: ICSSC, estimator: ssac.constrained.SeededKMeans, given: some-seeds}
- name: GUC
  builtin: GUC
  estimator: ssac.constrained.MPCKMeans
  params: {metric: cosine}
  given: pairs
- {name: ESSC, builtin: ESSC, estimator: ssac.constrained.BoostedEnsemble, given: pairs}
- {name: KMeans, builtin: KMeans, estimator: ssac.constrained.SeededKMeans, given: nothing}
- {name: Constrained, builtin: Constrained, estimator: ssac.constrained.ConstrainedKMeans, given: seeds}
- {name: COPKMeans, builtin: COPKMeans, estimator: ssac.constrained.COPKMeans, given: pairs}
- {name: PCKMeans, builtin: PCKMeans, estimator: ssac.constrained.PCKMeans, given: pairs}
- {name: KMedians, builtin: KMedians, estimator: ssac.constrained.ConstrainedKMedians, given: pairs}
metrics: [accuracy, precision, recall, f, nmi]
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
    Heart: {checksum: 412016e9aecf3fe328dd0b407b9f38f4431c0a2a552a0eeb10075ffcb875fa0c, rows: 303, attributes: 13,
      classes: 2}
    Diabetes: {checksum: 9cd5e964908703b480b983b2e791c567871c15775b6987c3cc801d570640cd81, rows: 768, attributes: 8,
      classes: 2}
    Cancer: {checksum: 120867efb7891b4d598a2c7b4471ce8fc1b61153af7d352faf7839d3e5d9d64c, rows: 699, attributes: 9,
      classes: 2}
    Liver: {checksum: 326903fad2853768ee908220e7d9ba32e50cbd6c66df16ae100ea709ff4fa8ae, rows: 583, attributes: 10,
      classes: 2}
    COIL-20: {checksum: 3a750b39d50731d3d43af97ab5101bd005447e3acf9c57e29b6d8126256cc29d, rows: 1440, attributes: 1024,
      classes: 20}
    USPS: {checksum: 94251b9386afbba1527ebed71d5c73e2b8a8f67f086225f5778a7f58a6a48350, rows: 9298, attributes: 256,
      classes: 10}
    tr41: {checksum: ac314f500a6ecb5726d37b14d7f718bc43b4fe91416f1043ab7d3d086aa3ca67, rows: 878, attributes: 7454,
      classes: 10}
  incomplete: []
  metrics:
    accuracy: {title: Accuracy, higher_is_better: true}
    precision: {title: Pairwise precision, higher_is_better: true}
    recall: {title: Pairwise recall, higher_is_better: true}
    f: {title: Pairwise F, higher_is_better: true}
    nmi: {title: NMI, higher_is_better: true}
  bounds: []
  setting: {}
  files: [README.md, all-tables.csv, all-tables.md, all-tables.tex, critical-difference.pdf, critical-difference.png,
    paired-tests.csv, parallel-coordinates.pdf, parallel-coordinates.png, report.html, scores.csv, spread.csv, survey-cancer.csv,
    survey-diabetes.csv, survey-heart.csv, survey-liver.csv, table.csv, table.md, table.tex, tests.csv, verdicts.csv]
