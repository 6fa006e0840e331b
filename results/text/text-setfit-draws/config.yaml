name: text-setfit-draws
title: FewLabelClassifier on the rows and labels that SetFit gets
task: labelling
datasets: [ag_news, amazon_counterfactual_en, customer_reviews, snips, trec6, tweeteval_emotion, bbc_news, sst2]
methods:
- {name: FewLabel, builtin: FewLabel, estimator: ssac.FewLabelClassifier}
metrics: [balanced-accuracy, accuracy, brier]
repeats: 2
seed: 0
compare_with: null
families:
  tuned on: [ag_news, amazon_counterfactual_en, customer_reviews, snips, trec6, tweeteval_emotion]
  set aside: [bbc_news, sst2]
control: []
margin: null
notes: [Set these scores beside those of text-setfit.]
reproduce: false
labels: [2, 8]
rows: 3000
record:
  format: 1
  versions: {ssac: 0.1.0, bibtexparser: 2.1.0, huggingface-hub: 2.9.0, joblib: 1.6.0, numba: 0.68.1, numpy: 2.4.6,
    openpyxl: 3.1.5, pandas: 3.1.2, pyarrow: 27.0.0, pydantic: 2.14.4, pylatexenc: '2.11', python: 3.11.7, pyyaml: 6.0.5,
    rdata: 1.1.0, rispy: 0.10.0, scikit-learn: 1.9.1, scikit-posthocs: 0.20.0, scipy: 1.17.1, textual: 8.2.8, threadpoolctl: 3.8.0,
    tokenizers: 0.23.3}
  data:
    ag_news: {checksum: ed0d9ceeb61b43be9b76fe5f9dc4dc58eaeb56b883aad55343f666379e0a581e, rows: 6000, attributes: 33652,
      classes: 4}
    amazon_counterfactual_en: {checksum: 9c262d623645bd8ab2e217039fa8b72292af4dc90d4f45a1719397ca7e478616, rows: 5023,
      attributes: 13133, classes: 2}
    customer_reviews: {checksum: cd6d417d26e58faeeb7ef61f5968d07fae7fcfae5925d86af9da4b1e8e3718fc, rows: 3765, attributes: 9295,
      classes: 2}
    snips: {checksum: 7cc793aa836b10539045316864c2cd03389d5ab6fb5fdc4d38df871c89432f86, rows: 6000, attributes: 6079,
      classes: 7}
    trec6: {checksum: dc4ef0642b2f938cb95d98180b47fce6b8a4b14d929184ba39e48a48d00ed09c, rows: 5871, attributes: 7180,
      classes: 6}
    tweeteval_emotion: {checksum: 81c6a01ed05d56be0c2af33b0991cd3ce0135d2c4d62c230325a6633b69671cb, rows: 5027,
      attributes: 12972, classes: 4}
    bbc_news: {checksum: 8d7e7ef1b5a80d2c362ad29cedbd41c8f7b224f614b040578eddf72d94f0deeb, rows: 2125, attributes: 105213,
      classes: 5}
    sst2: {checksum: b3c1bb307585a8d1e7b746307667e28eb2bf5cb45e8940994f6422d1617c529b, rows: 6000, attributes: 16021,
      classes: 2}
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
