name: clustering-constraints
title: "Clustering rows, by the number of constraints"
task: clustering
datasets: [medical, images, tr41, uci, autos, colic, hepatitis, soybean, vote, digits]
methods: [KMeans, PCKMeans, ALSSC, UMC]
metrics: [nmi, f]
constraints: [200, 50, 500, 1500]
seeds: 5
noise: 0.0
repeats: 5
seed: 0
