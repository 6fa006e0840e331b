name: text-languages
title: "German and Japanese texts, from 2 and 8 labels a class"
task: labelling
datasets: [messages-other]
methods:
  - FewLabel
  - name: FewLabelMultilingual
    estimator: FewLabel
    params: {text_model: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
    requires: [sentence_transformers]
  - CharTfidf
metrics: [balanced-accuracy, accuracy, brier]
labels: [2, 8]
repeats: 10
seed: 0
reproduce: false
notes:
  - FewLabel has the default text model, which knows only English.
