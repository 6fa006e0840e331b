name: table-5.9
title: "Table 5.9: AUC of J48 after imputation, 10 gaps in a third of 30 rows"
task: imputation
datasets: [thesis-uci]
methods: [NMV, GCA, CCA, GCF, CCF, LGCF, LCCF, Real]
metrics: [auc]
rows: 30
gaps: 10
repeats: 20
seed: 0
compare_with: "5.9"
