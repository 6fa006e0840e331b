name: algorithm-3
title: "Algorithm 3: 30 labelled rows with gaps, and up to 500 unlabelled ones"
task: imputation
datasets: [thesis-uci]
methods: [GCA, LGCF-labelled, LGCF, Algorithm-3, Real]
metrics: [error, auc]
rows: 30
unlabeled: 500
gaps: 5
repeats: 10
seed: 0
notes:
  - "LGCF-labelled sees the 30 rows alone. LGCF also takes values from the unlabelled rows. Algorithm-3 labels them too, and its AUC is that of its own tree; the others train J48 on the 30 rows."
