name: text-labels
title: "Tables 4.1 to 4.3 together: text, by the number of labels"
task: classification
datasets: [thesis-text]
methods: [Simple, Random, Entropy, Co-Style, UnSup, Self, Ours, Ideal]
protocol: published
labels: [5, 3, 10]
attributes: 50
classifier: naive-bayes
folds: 5
repeats: 10
seed: 0
