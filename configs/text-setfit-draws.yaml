name: text-setfit-draws
title: "FewLabelClassifier on the rows and labels that SetFit gets"
task: labelling
datasets: [ag_news, amazon_counterfactual_en, customer_reviews, snips, trec6, tweeteval_emotion, bbc_news, sst2]
methods: [FewLabel]
metrics: [balanced-accuracy, accuracy, brier]
labels: [2, 8]
repeats: 2
seed: 0
reproduce: false
families:
  tuned on: [ag_news, amazon_counterfactual_en, customer_reviews, snips, trec6, tweeteval_emotion]
  set aside: [bbc_news, sst2]
notes:
  - Set these scores beside those of text-setfit.
