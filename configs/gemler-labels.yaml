name: gemler-labels
title: "Tables 4.6 to 4.8 together: GEMLeR, by the number of labels"
task: classification
datasets: [gemler]
methods: [Simple, Random, Entropy, Co-Style, UnSup, Self, Ours, Ideal]
protocol: published
labels: [5, 3, 10]
attributes: 50
classifier: naive-bayes
folds: 5
repeats: 5
seed: 0
