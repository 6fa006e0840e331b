name: clustering-noise
title: "Clustering rows, by the share of wrong constraints"
task: clustering
datasets: [medical, images, tr41, uci, autos, colic, hepatitis, soybean, vote, digits]
methods: [KMeans, PCKMeans, ESSC]
metrics: [nmi, f]
constraints: 200
seeds: 5
noise: [0.2, 0.0, 0.1, 0.3]
repeats: 5
seed: 0
