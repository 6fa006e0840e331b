name: text-few-labels
title: "English texts, from 2 and 8 labels a class"
task: labelling
datasets: [messages-english]
methods: [FewLabel, FewLabelNames, FewLabelWords, LogReg, Poisson]
metrics: [balanced-accuracy, accuracy, brier]
labels: [2, 8]
repeats: 5
seed: 0
reproduce: false
families:
  tuned on: [ag_news, amazon_counterfactual_en, customer_reviews, snips, trec6, stackoverflow, tweeteval_emotion, banking77]
  set aside: [bbc_news, sst2]
notes:
  - FewLabelNames also gets the class names, and FewLabelWords has no pretrained model.
  - LogReg and Poisson get FewLabel's sentence vectors.
