name: table-A.1
title: "Table and figure A.1: each GEMLeR set, 3 labels"
task: classification
datasets: [gemler]
methods: [Simple, Random, Entropy, Co-Style, UnSup, Self, Ours, Ideal]
protocol: published
labels: 3
attributes: 50
classifier: naive-bayes
folds: 5
repeats: 5
seed: 0
compare_with: "A.1"
