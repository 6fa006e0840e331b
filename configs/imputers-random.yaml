name: imputers-random
title: "ClusterImputer beside scikit-learn's imputers: a tenth of all cells missing"
task: imputation
datasets: [thesis-uci]
methods: [GCA, KNNImputer, IterativeImputer, ClusterImputer]
metrics: [error]
rows: all
gaps: 0.1
repeats: 3
seed: 0
reproduce: false  # IterativeImputer takes minutes.
