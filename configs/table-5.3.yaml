name: table-5.3
title: "Table 5.3: AUC of J48 after imputation, 3 gaps in a third of 30 rows"
task: imputation
datasets: [thesis-uci]
methods: [NMV, GCA, CCA, GCF, CCF, LGCF, LCCF, Real]
metrics: [auc]
rows: 30
gaps: 3
repeats: 20
seed: 0
compare_with: "5.3"
