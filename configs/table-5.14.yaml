name: table-5.14
title: "Table 5.14: 5 of 50 attributes missing in each test row, J48"
task: missing-at-prediction
datasets: [thesis-reduced]
methods: [Central, KNN, Reduced, Ideal]
protocol: published
labels: all
attributes: 50
gaps: 5
folds: 5
repeats: 1
seed: 0
compare_with: "5.14"
families:
  fbis and ohscal: [text-pairs]
