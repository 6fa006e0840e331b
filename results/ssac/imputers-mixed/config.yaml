name: imputers-mixed
title: 'ClusterImputer beside scikit-learn''s imputers: mixed tables, a tenth of all cells missing'
task: imputation
datasets: [autos, colic, hepatitis, labor, soybean, vote]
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
metrics: [wrong, error]
repeats: 10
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
    autos: {checksum: e7eb801d655b4f72934e796f99bd4d35fa9b1f56b511a96ee1861f7405944a38, rows: 205, attributes: 25,
      classes: 6}
    colic: {checksum: db8e21ddd445d863940b88c932a76bdc5d082dee6baf595cc05e6b489fc9525c, rows: 368, attributes: 22,
      classes: 2}
    hepatitis: {checksum: 6e23e69ee475160e8b6d7c10b727096d97d12b965ca1f55e411f3b735a48ff8e, rows: 155, attributes: 19,
      classes: 2}
    labor: {checksum: e4abe3e7fcd843a5ca08fc1d0f391fe4926f5659181806581eacd6ed57a09849, rows: 57, attributes: 16,
      classes: 2}
    soybean: {checksum: 6f9e8ec71d85b645036d55bd8ecceae68f8375bbd0b1116cd787658a1e5dd364, rows: 683, attributes: 35,
      classes: 19}
    vote: {checksum: 7ad3d6acc33a676465f213bd04360d3df6d91def144644986b76c0b1846c3af5, rows: 435, attributes: 16,
      classes: 2}
  incomplete: []
  metrics:
    wrong: {title: Share of nominal cells wrong, higher_is_better: false}
    error: {title: 'Mean absolute error, in standard deviations', higher_is_better: false}
  bounds: []
  setting: {}
  files: [README.md, all-tables.csv, all-tables.md, all-tables.tex, critical-difference.pdf, critical-difference.png,
    paired-tests.csv, parallel-coordinates.pdf, parallel-coordinates.png, report.html, scores.csv, spread.csv, table.csv,
    table.md, table.tex, tests.csv, verdicts.csv]
