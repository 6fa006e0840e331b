name: attribute-clustering
title: "Iterative attribute clustering against the one-pass methods: 5 labels, 50 attributes"
task: attribute-clustering
datasets: [text-pairs, extra-pairs, "la1s(Financial,Sports)"]
methods:
  - Simple
  - UnSup
  - Self
  - Quinzan
  - Frigui
  - {name: Frigui-all-labels, builtin: Frigui, all_labels: true}
  - Niu
  - Ours
metrics: [agreement, own-agreement]
protocol: published
labels: 5
attributes: 50
folds: 5
repeats: 1
seed: 0
notes:
  - The reference clusters use partial correlation. Quinzan and Niu use other distances, so the second metric, which compares each method with itself on all labels, is the fairer one for them.
  - Frigui expects pairs from an expert. Here they come from the five labelled rows; Frigui-all-labels takes them from every label, and is a bound, not a rival.
