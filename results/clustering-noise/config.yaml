name: clustering-noise
title: Clustering rows, by the share of wrong constraints
task: clustering
datasets: [Heart, Diabetes, Cancer, Liver, COIL-20, USPS, tr41, Spamb, QSAR, BCWD, IoPh, CB, autos, colic, hepatitis,
  soybean, vote, digits]
methods:
- {name: KMeans, builtin: KMeans, estimator: ssac.constrained.SeededKMeans, given: nothing}
- {name: PCKMeans, builtin: PCKMeans, estimator: ssac.constrained.PCKMeans, given: pairs}
- {name: ESSC, builtin: ESSC, estimator: ssac.constrained.BoostedEnsemble, given: pairs}
metrics: [nmi, f]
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
noise: [0.2, 0.0, 0.1, 0.3]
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
    autos: {checksum: e7eb801d655b4f72934e796f99bd4d35fa9b1f56b511a96ee1861f7405944a38, rows: 205, attributes: 25,
      classes: 6}
    colic: {checksum: db8e21ddd445d863940b88c932a76bdc5d082dee6baf595cc05e6b489fc9525c, rows: 368, attributes: 22,
      classes: 2}
    hepatitis: {checksum: 6e23e69ee475160e8b6d7c10b727096d97d12b965ca1f55e411f3b735a48ff8e, rows: 155, attributes: 19,
      classes: 2}
    soybean: {checksum: 6f9e8ec71d85b645036d55bd8ecceae68f8375bbd0b1116cd787658a1e5dd364, rows: 683, attributes: 35,
      classes: 19}
    vote: {checksum: 7ad3d6acc33a676465f213bd04360d3df6d91def144644986b76c0b1846c3af5, rows: 435, attributes: 16,
      classes: 2}
    digits: {checksum: 840f80994b0434a8f0fd26eb2c68199d641255284db2d6b3df69dc8983d66bb1, rows: 1797, attributes: 64,
      classes: 10}
  incomplete: []
  metrics:
    nmi: {title: NMI, higher_is_better: true}
    f: {title: Pairwise F, higher_is_better: true}
  bounds: []
  setting: {noise: 0.2}
  files: [README.md, all-tables.csv, all-tables.md, all-tables.tex, averages.tex, critical-difference.pdf, critical-difference.png,
    curve-noise.pdf, curve-noise.png, paired-tests.csv, parallel-coordinates.pdf, parallel-coordinates.png, report.html,
    scores.csv, spread.csv, table.csv, table.md, table.tex, tests.csv, verdicts.csv]
