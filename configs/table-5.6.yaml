name: table-5.6
title: "Table 5.6: AUC of J48 after imputation, 5 gaps in a third of 30 rows"
task: imputation
datasets: [thesis-uci]
methods: [NMV, GCA, CCA, GCF, CCF, LGCF, LCCF, Real]
metrics: [auc]
rows: 30
gaps: 5
repeats: 20
seed: 0
compare_with: "5.6"
