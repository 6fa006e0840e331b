name: survey
title: "The survey's four tables, with two image sets and a text set"
task: clustering
datasets: [medical, images, tr41]
methods: [SSC, ALSSC, UMC, ICSSC, GUC, ESSC, KMeans, Constrained, COPKMeans, PCKMeans, KMedians]
metrics: [accuracy, precision, recall, f, nmi]
constraints: 200
seeds: 5
noise: 0.0
repeats: 5
seed: 0
