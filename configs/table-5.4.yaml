name: table-5.4
title: "Table 5.4: distance from the real values, 3 gaps in a third of 30 rows"
task: imputation
datasets: [thesis-uci]
methods: [GCA, CCA, GCF, CCF, LGCF, LCCF]
metrics: [distance]
rows: 30
gaps: 3
repeats: 20
seed: 0
compare_with: "5.4"
