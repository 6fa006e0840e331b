name: text-setfit
title: "SetFit on English texts of up to seven classes"
task: labelling
datasets: [ag_news, amazon_counterfactual_en, customer_reviews, snips, trec6, tweeteval_emotion, bbc_news, sst2]
methods: [SetFit]
metrics: [balanced-accuracy, accuracy, brier]
labels: [2, 8]
repeats: 2
seed: 0
reproduce: false
families:
  tuned on: [ag_news, amazon_counterfactual_en, customer_reviews, snips, trec6, tweeteval_emotion]
  set aside: [bbc_news, sst2]
notes:
  - text-setfit-draws runs FewLabel on the same rows and labels. SetFit is apart because it is slow to run again.
