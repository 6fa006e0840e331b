name: imputers-random
title: 'ClusterImputer beside scikit-learn''s imputers: a tenth of all cells missing'
task: imputation
datasets: [CMSC, CMSC1, CMSC2, CMSC3, CB, BCWD, FOTP, IoPh, QSAR, Spamb]
methods:
- name: GCA
  builtin: GCA
  estimator: ssac.missing.common_value.CommonValueImputer
  params: {method: GCA}
- {name: KNNImputer, builtin: KNNImputer, estimator: sklearn.impute.KNNImputer}
- name: IterativeImputer
  builtin: IterativeImputer
  estimator: ssac.experiments.iterative_imputer.IterativeImputer
  params: {skip_complete: true}
- {name: ClusterImputer, builtin: ClusterImputer, estimator: ssac.missing.cluster_imputer.ClusterImputer}
metrics: [error]
repeats: 3
seed: 0
compare_with: null
families: {}
control: []
margin: null
notes: []
reproduce: false
gaps: 0.1
rows: all
unlabeled: 0
record:
  format: 1
  versions: {ssac: 0.2.0, bibtexparser: 2.1.0, huggingface-hub: 2.9.0, joblib: 1.6.0, numba: 0.68.1, numpy: 2.4.6,
    openpyxl: 3.1.5, pandas: 3.1.2, pyarrow: 27.0.0, pydantic: 2.14.4, pylatexenc: '2.11', python: 3.11.7, pyyaml: 6.0.5,
    rdata: 1.1.0, rispy: 0.10.0, scikit-learn: 1.9.1, scikit-posthocs: 0.20.0, scipy: 1.17.1, textual: 8.2.8, threadpoolctl: 3.8.0,
    tokenizers: 0.23.3}
  data:
    CMSC: {checksum: 3364c47c1701a579a55b61ee41f90d478122ba2a28de2e776eab14bbdd69ad0d, rows: 540, attributes: 18,
      classes: 2}
    CMSC1: {checksum: 15d07e3aa5bba0a954179ac3e06332edbb4aa8534da5d5030b9c0cacd7c6ca45, rows: 180, attributes: 18,
      classes: 2}
    CMSC2: {checksum: 2ef494239f03eaf26d729ebb499b8a7665c5a58889c344738e3be74ceb2afb98, rows: 180, attributes: 18,
      classes: 2}
    CMSC3: {checksum: b3548f6014866a1b9ad7f5d9278294d8afd7f24acf8612af7ff5ca20dde2264e, rows: 180, attributes: 18,
      classes: 2}
    CB: {checksum: ccc21f86fbdce9e0fd5ea6c99564b8923df1f36961db123479f1b45b85bb505c, rows: 208, attributes: 60,
      classes: 2}
    BCWD: {checksum: d08242684f1f740ab4e8940644dc156764dea8f12d6b4f395d3ea4a80908503f, rows: 569, attributes: 30,
      classes: 2}
    FOTP: {checksum: 2885c19eef145e8c69641332be5e2f6d9afccb80110449340d70a0b0be5fea46, rows: 3059, attributes: 51,
      classes: 2}
    IoPh: {checksum: f76f97f69422506133d0ad6bd422749699c7c6e3b9f49a63551da9480b0fbf59, rows: 351, attributes: 34,
      classes: 2}
    QSAR: {checksum: ad0ea9cce22f50b98200ffd729790f1682dd63a8855371cc10f6d5145be86aa8, rows: 1055, attributes: 41,
      classes: 2}
    Spamb: {checksum: cde138f7f6160fdb2a9e4a5e95fe9669a11efd9b5f6484497302481cadfe1bad, rows: 4601, attributes: 57,
      classes: 2}
  incomplete: []
  metrics:
    error: {title: 'Mean absolute error, in standard deviations', higher_is_better: false}
  bounds: []
  setting: {}
  files: [README.md, critical-difference.pdf, critical-difference.png, paired-tests.csv, parallel-coordinates.pdf,
    parallel-coordinates.png, report.html, scores.csv, spread.csv, table.csv, table.md, table.tex, tests.csv, verdicts.csv]
