name: text-names
title: "English texts, from class names alone"
task: labelling
datasets: [messages-english]
methods: [FewLabelNames, NearestName]
metrics: [balanced-accuracy, accuracy, brier]
labels: 0
repeats: 1
seed: 0
reproduce: false
families:
  tuned on: [ag_news, amazon_counterfactual_en, customer_reviews, snips, trec6, stackoverflow, tweeteval_emotion, banking77]
  set aside: [bbc_news, sst2]
