name: imputers-thesis
title: "ClusterImputer beside scikit-learn's imputers: 5 gaps in a third of 30 rows"
task: imputation
datasets: [thesis-uci]
methods: [GCA, KNNImputer, IterativeImputer, ClusterImputer]
metrics: [error]
rows: 30
unlabeled: [0, 500]
gaps: 5
repeats: 10
seed: 0
reproduce: false  # IterativeImputer takes minutes.
