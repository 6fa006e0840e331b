name: text-languages
title: German and Japanese texts, from 2 and 8 labels a class
task: labelling
datasets: [gnad10k_de, amazon_counterfactual_ja]
methods:
- {name: FewLabel, builtin: FewLabel, estimator: ssac.FewLabelClassifier}
- name: FewLabelMultilingual
  builtin: FewLabel
  estimator: ssac.FewLabelClassifier
  params: {text_model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
  requires: [sentence_transformers]
- {name: CharTfidf, builtin: CharTfidf, estimator: ssac.experiments.text_peers.CharacterLogistic}
metrics: [balanced-accuracy, accuracy, brier]
repeats: 10
seed: 0
compare_with: null
families: {}
control: []
margin: null
notes: ['FewLabel has the default text model, which knows only English.']
reproduce: false
labels: [2, 8]
rows: 3000
record:
  format: 1
  versions: {ssac: 0.1.0, bibtexparser: 2.1.0, datasets: 5.2.0, huggingface-hub: 2.9.0, joblib: 1.6.0, numba: 0.68.1,
    numpy: 2.4.6, openpyxl: 3.1.5, pandas: 3.1.2, pyarrow: 27.0.0, pydantic: 2.14.4, pylatexenc: '2.11', python: 3.11.7,
    pyyaml: 6.0.5, rdata: 1.1.0, rispy: 0.10.0, scikit-learn: 1.9.1, scikit-posthocs: 0.20.0, scipy: 1.17.1, sentence_transformers: 6.3.0,
    setfit: 1.2.0, textual: 8.2.8, threadpoolctl: 3.8.0, tokenizers: 0.23.3}
  data:
    gnad10k_de: {checksum: c9ba0fe802de90ec92b12579d620126fbcfc850bf7ca76b892b844bd789dae19, rows: 1028, attributes: 50467,
      classes: 9}
    amazon_counterfactual_ja: {checksum: ad8dc64c4284c7ab47dae6d26d8bb122cd91736ee91d5fd287b01f121db81de6, rows: 6000,
      attributes: 14663, classes: 2}
  incomplete: []
  metrics:
    balanced-accuracy: {title: Balanced accuracy, higher_is_better: true}
    accuracy: {title: Accuracy, higher_is_better: true}
    brier: {title: Brier score, higher_is_better: false}
  bounds: []
  setting: {labels: 2}
  files: [README.md, all-tables.csv, all-tables.md, all-tables.tex, averages.tex, curve-labels.pdf, curve-labels.png,
    paired-tests.csv, parallel-coordinates.pdf, parallel-coordinates.png, report.html, scores.csv, spread.csv, table.csv,
    table.md, table.tex, tests.csv]
