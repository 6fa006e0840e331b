name: table-4.7
title: "Table 4.7: GEMLeR averages, 5 labels"
task: classification
datasets: [gemler]
methods: [Simple, Random, Entropy, Co-Style, UnSup, Self, Ours, Ideal]
protocol: published
labels: 5
attributes: 50
classifier: naive-bayes
folds: 5
repeats: 5
seed: 0
compare_with: "4.7"
