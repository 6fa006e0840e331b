name: table-5.14
title: 'Table 5.14: 5 of 50 attributes missing in each test row, J48'
task: missing-at-prediction
datasets: ['fbis(111,142)', 'fbis(111,189)', 'fbis(142,189)', 'new3s(111,142)', 'new3s(189,142)', 'new3s(189,301)',
  'ohscal(An,Ca)', 'ohscal(An,Dn)', 'ohscal(Ca,Dn)', 'ohscal(Ca,To)', ACEInhibitors, ADHD, BB, CalciumC]
methods:
- {name: Central, builtin: Central, estimator: ssac.missing.common_value.CommonValueImputer}
- {name: KNN, builtin: KNN, estimator: sklearn.impute.KNNImputer}
- {name: Reduced, builtin: Reduced}
- {name: Ideal, builtin: Ideal}
metrics: [auc]
repeats: 1
seed: 0
compare_with: '5.14'
families:
  fbis and ohscal: [text-pairs]
control: []
margin: null
notes: []
reproduce: true
protocol: published
labels: all
attributes: 50
gaps: 5
folds: 5
record:
  format: 1
  versions: {ssac: 0.1.0, bibtexparser: 2.1.0, huggingface-hub: 2.9.0, joblib: 1.6.0, numba: 0.68.1, numpy: 2.4.6,
    openpyxl: 3.1.5, pandas: 3.1.2, pyarrow: 27.0.0, pydantic: 2.14.4, pylatexenc: '2.11', python: 3.11.7, pyyaml: 6.0.5,
    rdata: 1.1.0, rispy: 0.10.0, scikit-learn: 1.9.1, scikit-posthocs: 0.20.0, scipy: 1.17.1, textual: 8.2.8, threadpoolctl: 3.8.0,
    tokenizers: 0.23.3}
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
    ACEInhibitors: {checksum: f2b5c87030178993e41a182f84990d0dcd48463881c5d0d4a2239f13bfda290f, rows: 2544, attributes: 52627,
      classes: 2}
    ADHD: {checksum: da94d9b28a6d2fde960a651a2d66cd30df96151a0f9d7220479c4959cafbfda9, rows: 851, attributes: 24676,
      classes: 2}
    BB: {checksum: 6bbac4fddf5ee67307af8ca228fabeb2f5f4fbd71db236bf8da609e43a0d3a96, rows: 2072, attributes: 51686,
      classes: 2}
    CalciumC: {checksum: aca1b424f3972e05750bb8b57a8ae4a1a07c24ca52c68f4947feb02402f26903, rows: 1218, attributes: 32962,
      classes: 2}
  incomplete: ['new3s(111,142)', 'new3s(189,142)', 'new3s(189,301)']
  metrics:
    auc: {title: AUC, higher_is_better: true}
  bounds: [Ideal]
  setting: {protocol: published}
  files: [README.md, all-tables.csv, all-tables.md, all-tables.tex, averages.tex, critical-difference.pdf, critical-difference.png,
    paired-tests.csv, parallel-coordinates.pdf, parallel-coordinates.png, report.html, scores.csv, spread.csv, table-5.12.csv,
    table-5.13.csv, table.csv, table.md, table.tex, tests.csv, verdicts.csv]
