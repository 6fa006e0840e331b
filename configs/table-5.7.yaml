name: table-5.7
title: "Table 5.7: distance from the real values, 5 gaps in a third of 30 rows"
task: imputation
datasets: [thesis-uci]
methods: [GCA, CCA, GCF, CCF, LGCF, LCCF]
metrics: [distance]
rows: 30
gaps: 5
repeats: 20
seed: 0
compare_with: "5.7"
