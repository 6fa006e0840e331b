name: table-4.4
title: "Table 4.4: text, 5 labels, 50 attributes, J48"
task: classification
datasets: [thesis-text]
methods: [Simple, Random, Entropy, Co-Style, UnSup, Self, Ours, Ideal]
protocol: published
labels: 5
attributes: 50
classifier: j48
folds: 5
repeats: 5
seed: 0
compare_with: "4.4"
families:
  fbis and ohscal: [text-pairs]
  Cohen reviews: [ACEInhibitors, ADHD, AtypicalA, ProtonP, Statins]
