name: table-5.8-time
title: "Table 5.8: time of closest fit, 5 gaps in a third of 30 rows"
task: imputation
datasets: [thesis-uci]
methods: [GCF, CCF, LGCF, LCCF]
metrics: [search-time, total-time]
rows: 30
gaps: 5
repeats: 20
seed: 0
compare_with: "5.8"
