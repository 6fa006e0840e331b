name: table-4.5
title: "Table 4.5: text, 5 labels, 100 attributes, naive Bayes"
task: classification
datasets: [thesis-text]
methods: [Simple, Random, Entropy, Co-Style, UnSup, Self, Ours, Ideal]
protocol: published
labels: 5
attributes: 100
classifier: naive-bayes
folds: 5
repeats: 5
seed: 0
compare_with: "4.5"
families:
  fbis and ohscal: [text-pairs]
  Cohen reviews: [ACEInhibitors, ADHD, AtypicalA, ProtonP, Statins]
