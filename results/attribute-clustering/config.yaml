name: attribute-clustering
title: 'Iterative attribute clustering against the one-pass methods: 5 labels, 50 attributes'
task: attribute-clustering
datasets: ['fbis(111,142)', 'fbis(111,189)', 'fbis(142,189)', 'ohscal(An,Ca)', 'ohscal(An,Dn)', 'ohscal(Ca,Dn)',
  'ohscal(Ca,To)', 're0(money,trade)', 'oh0(Heart,England)', 'tr11(12,11)', 'tr41(354,352)', 'wap(Health,Film)',
  'la1s(Financial,Sports)']
methods:
- name: Simple
  builtin: Simple
  estimator: ssac.learning.attribute_clusterer.AttributeClusterer
  params: {mode: supervised}
- name: UnSup
  builtin: UnSup
  estimator: ssac.learning.attribute_clusterer.AttributeClusterer
  params: {mode: unsupervised}
- {name: Self, builtin: Self, estimator: ssac.learning.one_pass.SelfTrainingClusterer}
- {name: Quinzan, builtin: Quinzan, estimator: ssac.learning.one_pass.MixedDistanceClusterer}
- {name: Frigui, builtin: Frigui, estimator: ssac.learning.one_pass.LinkedAttributeClusterer, links: true}
- {name: Frigui-all-labels, builtin: Frigui, estimator: ssac.learning.one_pass.LinkedAttributeClusterer, links: true,
  all_labels: true}
- {name: Niu, builtin: Niu, estimator: ssac.learning.one_pass.ClassProfileClusterer}
- name: Ours
  builtin: Ours
  estimator: ssac.learning.attribute_clusterer.AttributeClusterer
  params: {mode: iterative}
metrics: [agreement, own-agreement]
repeats: 1
seed: 0
compare_with: null
families: {}
control: []
margin: null
notes: ['The reference clusters use partial correlation. Quinzan and Niu use other distances, so the second metric,
    which compares each method with itself on all labels, is the fairer one for them.', 'Frigui expects pairs from
    an expert. Here they come from the five labelled rows; Frigui-all-labels takes them from every label, and is
    a bound, not a rival.']
reproduce: true
protocol: published
labels: 5
attributes: 50
folds: 5
picture: false
record:
  format: 1
  versions: {ssac: 0.1.0, bibtexparser: 2.1.0, huggingface-hub: 2.9.0, joblib: 1.6.0, matplotlib: 3.11.2, numba: 0.68.1,
    numpy: 2.4.6, openpyxl: 3.1.5, pandas: 3.1.2, pyarrow: 27.0.0, pydantic: 2.14.4, pylatexenc: '2.11', python: 3.11.7,
    pyyaml: 6.0.5, rdata: 1.1.0, rispy: 0.10.0, scikit-learn: 1.9.1, scikit-posthocs: 0.20.0, scipy: 1.17.1, textual: 8.2.8,
    threadpoolctl: 3.8.0, tokenizers: 0.23.3}
  data:
    fbis(111,142): {checksum: 5f77b40ba7f35a7faeb225e24a58f89799905ef11201c48b463e7c38f5993e5c, rows: 893, attributes: 1924,
      classes: 2}
    fbis(111,189): {checksum: 755769b3246cf0ad0fd520199d4931285e89263aaf1dac202ff6247eaf7c20e8, rows: 745, attributes: 1910,
      classes: 2}
    fbis(142,189): {checksum: 04c9a35c7f5518c9927deb1815793bc22feaca6e7416becaeea8703939110e36, rows: 864, attributes: 1961,
      classes: 2}
    ohscal(An,Ca): {checksum: 2842011f08e0b8d224828c4b9f27fe5ffb4677ab32453b11eb14c310e3ad92b3, rows: 1868, attributes: 7509,
      classes: 2}
    ohscal(An,Dn): {checksum: c706a126b97049e45cd29a09af4ccee1374ee06ba61df69c5ef51fbe4a8eab0e, rows: 1923, attributes: 7702,
      classes: 2}
    ohscal(Ca,Dn): {checksum: 1ca4bbbec1416b6dd830a3f83aafda31c00074df8f2f36db95af8e5dc0db45b8, rows: 1473, attributes: 6947,
      classes: 2}
    ohscal(Ca,To): {checksum: 262d7faaf25dc5ca7b03acd41dea21ab124a8662742527de62610c9eb5d7d3b2, rows: 1969, attributes: 6885,
      classes: 2}
    re0(money,trade): {checksum: 0c8bf23f118c698b32d16644661ca7546ca1e8275a8058d9bc3cfdee51c68950, rows: 927, attributes: 2805,
      classes: 2}
    oh0(Heart,England): {checksum: 46479afa949691fb93315d246c66618798201da05903c875f6f6430fe5a9d72e, rows: 375,
      attributes: 2504, classes: 2}
    tr11(12,11): {checksum: 7caaf1d907728e7924e276cfadc063432d2baa68f1468a7c99feba841bb26194, rows: 206, attributes: 5822,
      classes: 2}
    tr41(354,352): {checksum: d07bf84cc347b71c6e19a1abcb7479f7823b2db823e0527cb688a2863a117549, rows: 417, attributes: 6550,
      classes: 2}
    wap(Health,Film): {checksum: a72c7a3b4c60d426740db777305b53fa50c6ee8f3a8b3d5f379d805a830c9db3, rows: 537, attributes: 5970,
      classes: 2}
    la1s(Financial,Sports): {checksum: 93749a4a79f418205e7583c8949ab916c06fa2010eae7b66817934e8aaa838d5, rows: 1293,
      attributes: 11025, classes: 2}
  incomplete: []
  metrics:
    agreement: {title: Adjusted Rand index against the clusters from all labels, higher_is_better: true}
    own-agreement: {title: Adjusted Rand index against the same method with all labels, higher_is_better: true}
  bounds: [Frigui-all-labels]
  setting: {protocol: published}
  files: [README.md, all-tables.csv, all-tables.md, all-tables.tex, averages.tex, critical-difference.pdf, critical-difference.png,
    paired-tests.csv, parallel-coordinates.pdf, parallel-coordinates.png, report.html, scores.csv, spread.csv, table.csv,
    table.md, table.tex, tests.csv, verdicts.csv]
