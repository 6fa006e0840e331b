name: table-1.1
title: 'Table 1.1, figures 1.1 and 1.2: word clusters of the LA Times, Financial against Sports'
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
control: []
margin: null
notes: []
reproduce: true
protocol: published
labels: 5
attributes: 50
folds: 5
picture: true
record:
  format: 1
  versions: {ssac: 0.1.0, bibtexparser: 2.1.0, huggingface-hub: 2.9.0, joblib: 1.6.0, matplotlib: 3.11.2, numba: 0.68.1,
    numpy: 2.4.6, openpyxl: 3.1.5, pandas: 3.1.2, pyarrow: 27.0.0, pydantic: 2.14.4, pylatexenc: '2.11', python: 3.11.7,
    pyyaml: 6.0.5, rdata: 1.1.0, rispy: 0.10.0, scikit-learn: 1.9.1, scikit-posthocs: 0.20.0, scipy: 1.17.1, textual: 8.2.8,
    threadpoolctl: 3.8.0, tokenizers: 0.23.3}
  data:
    la1s(Financial,Sports): {checksum: 93749a4a79f418205e7583c8949ab916c06fa2010eae7b66817934e8aaa838d5, rows: 1293,
      attributes: 11025, classes: 2}
  incomplete: []
  metrics:
    agreement: {title: Adjusted Rand index against the clusters from all labels, higher_is_better: true}
  bounds: []
  setting: {protocol: published}
  files: [README.md, all-tables.csv, all-tables.md, all-tables.tex, averages.tex, clusters-1.csv, clusters-1.pdf,
    clusters-1.png, links-1.csv, links-1.pdf, links-1.png, paired-tests.csv, parallel-coordinates.pdf, parallel-coordinates.png,
    report.html, scores.csv, selected-1.csv, selected-1.pdf, selected-1.png, spread.csv, table.csv, table.md, table.tex,
    tests.csv]
