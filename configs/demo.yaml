name: demo
title: "Demo: the thesis's method (Ours) and its rivals, with five labels"
task: classification
datasets: [demo]
methods: [Simple, Random, Entropy, Co-Style, UnSup, Self, Ours, Ideal]
protocol: strict
labels: 5
attributes: 30
classifier: naive-bayes
folds: 5
repeats: 3
seed: 0
reproduce: false
