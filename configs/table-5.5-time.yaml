name: table-5.5-time
title: "Table 5.5: time of closest fit, 3 gaps in a third of 30 rows"
task: imputation
datasets: [thesis-uci]
methods: [GCF, CCF, LGCF, LCCF]
metrics: [search-time, total-time]
rows: 30
gaps: 3
repeats: 20
seed: 0
compare_with: "5.5"
