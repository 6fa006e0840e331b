name: table-5.10
title: "Table 5.10: distance from the real values, 10 gaps in a third of 30 rows"
task: imputation
datasets: [thesis-uci]
methods: [GCA, CCA, GCF, CCF, LGCF, LCCF]
metrics: [distance]
rows: 30
gaps: 10
repeats: 20
seed: 0
compare_with: "5.10"
