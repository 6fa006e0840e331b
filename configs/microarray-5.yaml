name: microarray-5
title: "Six other microarray sets (not GEMLeR), 5 labels"
task: classification
datasets: [microarray]
methods: [Simple, Random, Entropy, Co-Style, UnSup, Self, Ours, Ideal]
protocol: published
labels: 5
attributes: 50
classifier: naive-bayes
folds: 5
repeats: 10
seed: 0
