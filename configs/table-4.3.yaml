name: table-4.3
title: "Table 4.3: text, 10 labels, 50 attributes, naive Bayes"
task: classification
datasets: [thesis-text]
methods: [Simple, Random, Entropy, Co-Style, UnSup, Self, Ours, Ideal]
protocol: published
labels: 10
attributes: 50
classifier: naive-bayes
folds: 5
repeats: 10
seed: 0
compare_with: "4.3"
families:
  fbis and ohscal: [text-pairs]
  Cohen reviews: [ACEInhibitors, ADHD, AtypicalA, ProtonP, Statins]
