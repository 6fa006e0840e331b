name: table-A.3
title: "Table and figure A.3: each GEMLeR set, 10 labels"
task: classification
datasets: [gemler]
methods: [Simple, Random, Entropy, Co-Style, UnSup, Self, Ours, Ideal]
protocol: published
labels: 10
attributes: 50
classifier: naive-bayes
folds: 5
repeats: 5
seed: 0
compare_with: "A.3"
