name: table-1.1
title: "Table 1.1, figures 1.1 and 1.2: word clusters of the LA Times, Financial against Sports"
task: attribute-clustering
datasets: ["la1s(Financial,Sports)"]
methods: [Simple, UnSup, Ours]
protocol: published
labels: 5
attributes: 50
picture: true
folds: 5
repeats: 2
seed: 0
