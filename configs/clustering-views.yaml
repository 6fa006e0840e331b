name: clustering-views
title: "The ensemble's views on wide data"
task: clustering
datasets: [COIL-20, khan, tr11, tr41, oh0]
methods: [PCKMeans, ESSC-clusters, ESSC-random, ESSC-all]
metrics: [nmi]
constraints: 200
seeds: 5
noise: 0.0
repeats: 5
seed: 0
