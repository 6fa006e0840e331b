name: few-labels-held-out
title: FewLabelClassifier on the tasks that were set aside, five labels
task: classification
datasets: ['fbis(202,118)', 'fbis(187,12)', 'ohscal(Pregnancy,Risk-Factors)', 'ohscal(Prognosis,Receptors)', 'ohscal(In-Vitro,Molecular-Sequence-Data)',
  'la1s(Foreign,National)', 'la1s(Entertainment,Metro)', 're0(interest,gnp)', 'oh0(Fundus-Oculi,Ethics)', 'tr11(3,4)',
  'tr41(357,353)', 'wap(People,Television)', BB, CalciumC, 'khan(EWS,RMS)', vote, labor, Heart, Cancer, Liver, 'USPS(3,5)',
  'USPS(4,9)', COIL-20, soybean]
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
repeats: 4
seed: 0
compare_with: null
families:
  text pairs: ['fbis(202,118)', 'fbis(187,12)', 'ohscal(Pregnancy,Risk-Factors)', 'ohscal(Prognosis,Receptors)',
    'ohscal(In-Vitro,Molecular-Sequence-Data)', 'la1s(Foreign,National)', 'la1s(Entertainment,Metro)']
  other text: ['re0(interest,gnp)', 'oh0(Fundus-Oculi,Ethics)', 'tr11(3,4)', 'tr41(357,353)', 'wap(People,Television)']
  Cohen reviews: [BB, CalciumC]
  genes: ['khan(EWS,RMS)']
  tables: [vote, labor, Heart, Cancer, Liver]
  images: ['USPS(3,5)', 'USPS(4,9)']
  multi-class: [COIL-20, soybean]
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
    fbis(202,118): {checksum: 6a34a4bc9192ffae303a8158919ec03dc8fd2f1d3760bedc227374b474b3339a, rows: 329, attributes: 1746,
      classes: 2}
    fbis(187,12): {checksum: 0b9ff82a28ade76851e35639b2d6832a1f43b85511e14bd9dfe25fa9e9c34c10, rows: 246, attributes: 1862,
      classes: 2}
    ohscal(Pregnancy,Risk-Factors): {checksum: 8b84ca28e1316a93adb6724f0197ce5379fe7504355239eb2abd65e783a6bd33,
      rows: 3071, attributes: 8269, classes: 2}
    ohscal(Prognosis,Receptors): {checksum: e2fdfa3f56823df4529e3f1eb1c3549d8496c039afdd1c4e0d7211697bb9bd76, rows: 2334,
      attributes: 8519, classes: 2}
    ohscal(In-Vitro,Molecular-Sequence-Data): {checksum: 401e3cd0ae5fb6e5e9c5f17d38ec6bba6a0ec358e2f2e2671accfd2e490f18e6,
      rows: 1865, attributes: 7355, classes: 2}
    la1s(Foreign,National): {checksum: 834b24312ffb79b9ea30129707678af8d2024a6e42675d82ac497a17a109ed83, rows: 614,
      attributes: 8614, classes: 2}
    la1s(Entertainment,Metro): {checksum: d4fd7a8c6f122290df1d665bdc2078b41fcb978719c2a98bbea71835efde1563, rows: 1297,
      attributes: 11635, classes: 2}
    re0(interest,gnp): {checksum: 430db20f8148cff00a53ce86c22fc70c2046c95121b6acb1c491c65ccfe33942, rows: 299, attributes: 2093,
      classes: 2}
    oh0(Fundus-Oculi,Ethics): {checksum: 4534aed8c062f986c5791ead21abde39653d5150ce4fa84befd961a055ed6183, rows: 251,
      attributes: 2051, classes: 2}
    tr11(3,4): {checksum: a4622fa859c550158e920c1d0c6150fc7d095ddd2d7eeba775399d4404415719, rows: 121, attributes: 5203,
      classes: 2}
    tr41(357,353): {checksum: a1ad249d86b54821eda0ac5dd8feb6324b88e7276f476fe09dbbcc5cdd17fc20, rows: 257, attributes: 5768,
      classes: 2}
    wap(People,Television): {checksum: bcc8efb04c42d0d050f12bef1bfd6af2cc9caef13893778802d5691fdbc0e4b5, rows: 298,
      attributes: 5379, classes: 2}
    BB: {checksum: 6bbac4fddf5ee67307af8ca228fabeb2f5f4fbd71db236bf8da609e43a0d3a96, rows: 2072, attributes: 51686,
      classes: 2}
    CalciumC: {checksum: aca1b424f3972e05750bb8b57a8ae4a1a07c24ca52c68f4947feb02402f26903, rows: 1218, attributes: 32962,
      classes: 2}
    khan(EWS,RMS): {checksum: c4910cc55049777f5257f40e9a8edc59c7fdf16c103f7adff44fa2903347ad83, rows: 43, attributes: 2308,
      classes: 2}
    vote: {checksum: 7ad3d6acc33a676465f213bd04360d3df6d91def144644986b76c0b1846c3af5, rows: 435, attributes: 16,
      classes: 2}
    labor: {checksum: e4abe3e7fcd843a5ca08fc1d0f391fe4926f5659181806581eacd6ed57a09849, rows: 57, attributes: 16,
      classes: 2}
    Heart: {checksum: 412016e9aecf3fe328dd0b407b9f38f4431c0a2a552a0eeb10075ffcb875fa0c, rows: 303, attributes: 13,
      classes: 2}
    Cancer: {checksum: 120867efb7891b4d598a2c7b4471ce8fc1b61153af7d352faf7839d3e5d9d64c, rows: 699, attributes: 9,
      classes: 2}
    Liver: {checksum: 326903fad2853768ee908220e7d9ba32e50cbd6c66df16ae100ea709ff4fa8ae, rows: 583, attributes: 10,
      classes: 2}
    USPS(3,5): {checksum: 34cd38504edfe64382ceda54ead38231fd26acc3a582cbdd02d8483a053acbe8, rows: 1540, attributes: 256,
      classes: 2}
    USPS(4,9): {checksum: cd4e2fb796485c9e0860b1ce0dad4b93c4768eea6bed238299dd86b4e65fcdbe, rows: 1673, attributes: 256,
      classes: 2}
    COIL-20: {checksum: 3a750b39d50731d3d43af97ab5101bd005447e3acf9c57e29b6d8126256cc29d, rows: 1440, attributes: 1024,
      classes: 20}
    soybean: {checksum: 6f9e8ec71d85b645036d55bd8ecceae68f8375bbd0b1116cd787658a1e5dd364, rows: 683, attributes: 35,
      classes: 19}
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
