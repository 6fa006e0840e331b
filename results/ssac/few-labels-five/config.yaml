name: few-labels-five
title: FewLabelClassifier and its peers, five labels, more draws
task: classification
datasets: ['fbis(111,142)', 'fbis(111,189)', 'fbis(142,189)', 'ohscal(An,Ca)', 'ohscal(An,Dn)', 'ohscal(Ca,Dn)',
  'ohscal(Ca,To)', 're0(money,trade)', 'oh0(Heart,England)', 'tr11(12,11)', 'tr41(354,352)', 'wap(Health,Film)',
  ACEInhibitors, ADHD, AtypicalA, ProtonP, alon, golub, singh, shipp, gravier, chowdary, Spamb, QSAR, BCWD, IoPh,
  CB]
methods:
- {name: FewLabel, estimator: ssac.FewLabelClassifier, attributes: all, counts: true}
- {name: LogReg, estimator: ssac.experiments.peers.Logistic, attributes: all, counts: true}
- {name: SelfTraining, estimator: ssac.experiments.peers.SelfTraining, attributes: all, counts: true}
- {name: LabelSpreading, estimator: ssac.experiments.peers.Spreading, attributes: all, counts: true}
- {name: KMeans, estimator: ssac.experiments.peers.SphericalKMeans, attributes: all, counts: true}
- name: Poisson
  estimator: ssac.experiments.peers.Poisson
  requires: [graphlearning]
  attributes: all
  counts: true
- {name: NoClusters, estimator: ssac.experiments.ablations.NoClusters, attributes: all, counts: true}
- {name: RandomClusters, estimator: ssac.experiments.ablations.RandomClusters, attributes: all, counts: true}
- {name: Components, estimator: ssac.experiments.ablations.PrincipalComponents, attributes: all, counts: true}
- {name: AllLabels, estimator: ssac.experiments.peers.Logistic, all_labels: true, attributes: all, counts: true}
metrics: [auc, balanced-accuracy, brier]
repeats: 5
seed: 0
compare_with: null
families:
  fbis and ohscal: [text-pairs]
  other text: [extra-pairs]
  Cohen reviews: [reviews]
  genes: [microarray]
  UCI: [uci]
control: []
margin: null
notes: ['NoClusters, RandomClusters and Components are FewLabel with its attribute clusters removed or replaced.',
  'AllLabels is LogReg with every training label. It is a bound, not a rival.', 'sslearn''s three learners are slow,
    and run in few-labels alone.']
reproduce: false
protocol: strict
labels: 5
attributes: 50
classifier: naive-bayes
folds: 5
record:
  format: 1
  versions: {ssac: 0.1.0, bibtexparser: 2.1.0, graphlearning: 1.7.5, huggingface-hub: 2.9.0, joblib: 1.6.0, numba: 0.68.1,
    numpy: 2.4.6, openpyxl: 3.1.5, pandas: 3.1.2, pyarrow: 27.0.0, pydantic: 2.14.4, pylatexenc: '2.11', python: 3.11.7,
    pyyaml: 6.0.5, rdata: 1.1.0, rispy: 0.10.0, scikit-learn: 1.9.1, scikit-posthocs: 0.20.0, scipy: 1.17.1, sslearn: 1.1.0,
    textual: 8.2.8, threadpoolctl: 3.8.0, tokenizers: 0.23.3}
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
    ACEInhibitors: {checksum: f2b5c87030178993e41a182f84990d0dcd48463881c5d0d4a2239f13bfda290f, rows: 2544, attributes: 52627,
      classes: 2}
    ADHD: {checksum: da94d9b28a6d2fde960a651a2d66cd30df96151a0f9d7220479c4959cafbfda9, rows: 851, attributes: 24676,
      classes: 2}
    AtypicalA: {checksum: 23ad8fa5963c375f9c78c50b85f143b38131822b316122b696540df0251ad3a9, rows: 1120, attributes: 28232,
      classes: 2}
    ProtonP: {checksum: 04859c170647949a922c454e7c421b778144a6c6e12081ccb7f163c32927c2bb, rows: 1333, attributes: 32869,
      classes: 2}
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
    Spamb: {checksum: cde138f7f6160fdb2a9e4a5e95fe9669a11efd9b5f6484497302481cadfe1bad, rows: 4601, attributes: 57,
      classes: 2}
    QSAR: {checksum: ad0ea9cce22f50b98200ffd729790f1682dd63a8855371cc10f6d5145be86aa8, rows: 1055, attributes: 41,
      classes: 2}
    BCWD: {checksum: d08242684f1f740ab4e8940644dc156764dea8f12d6b4f395d3ea4a80908503f, rows: 569, attributes: 30,
      classes: 2}
    IoPh: {checksum: f76f97f69422506133d0ad6bd422749699c7c6e3b9f49a63551da9480b0fbf59, rows: 351, attributes: 34,
      classes: 2}
    CB: {checksum: ccc21f86fbdce9e0fd5ea6c99564b8923df1f36961db123479f1b45b85bb505c, rows: 208, attributes: 60,
      classes: 2}
  incomplete: []
  metrics:
    auc: {title: AUC, higher_is_better: true}
    balanced-accuracy: {title: Balanced accuracy, higher_is_better: true}
    brier: {title: Brier score, higher_is_better: false}
  bounds: [AllLabels]
  setting: {protocol: strict}
  files: [README.md, all-tables.csv, all-tables.md, all-tables.tex, averages.tex, critical-difference.pdf, critical-difference.png,
    paired-tests.csv, parallel-coordinates.pdf, parallel-coordinates.png, report.html, scores.csv, spread.csv, table.csv,
    table.md, table.tex, tests.csv]
