name: imputers-mixed
title: "ClusterImputer beside scikit-learn's imputers: mixed tables, a tenth of all cells missing"
task: imputation
datasets: [arff]
methods: [GCA, KNNImputer, IterativeImputer, ClusterImputer]
metrics: [wrong, error]
rows: all
gaps: 0.1
repeats: 10
seed: 0
reproduce: false  # IterativeImputer takes minutes.
