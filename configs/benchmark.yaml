name: benchmark
title: "Table 4.2, the benchmark: text, 5 labels, 50 attributes, naive Bayes"
task: classification
datasets: [thesis-text]
methods: [Simple, Random, Entropy, Co-Style, UnSup, Self, Ours, Ideal]
protocol: published
labels: 5
attributes: 50
classifier: naive-bayes
folds: 5
repeats: 10
seed: 0
compare_with: "4.2"
families:
  fbis and ohscal: [text-pairs]
  Cohen reviews: [ACEInhibitors, ADHD, AtypicalA, ProtonP, Statins]
