name: gemler-labels
title: 'Tables 4.6 to 4.8 together: GEMLeR, by the number of labels'
task: classification
datasets: [OVA_Uterus, OVA_Prostate, OVA_Ovary, OVA_Omentum, OVA_Lung, OVA_Kidney, OVA_Endometrium, OVA_Colon, OVA_Breast,
  AP_Uterus_Kidney, AP_Prostate_Uterus, AP_Prostate_Ovary, AP_Prostate_Lung, AP_Prostate_Kidney, AP_Ovary_Uterus,
  AP_Ovary_Lung, AP_Ovary_Kidney, AP_Omentum_Uterus, AP_Omentum_Prostate, AP_Omentum_Ovary, AP_Omentum_Lung, AP_Omentum_Kidney,
  AP_Lung_Uterus, AP_Lung_Kidney, AP_Endometrium_Uterus, AP_Endometrium_Prostate, AP_Endometrium_Ovary, AP_Endometrium_Omentum,
  AP_Endometrium_Lung, AP_Endometrium_Kidney, AP_Endometrium_Colon, AP_Endometrium_Breast, AP_Colon_Uterus, AP_Colon_Prostate,
  AP_Colon_Ovary, AP_Colon_Omentum, AP_Colon_Lung, AP_Colon_Kidney, AP_Breast_Uterus, AP_Breast_Prostate, AP_Breast_Ovary,
  AP_Breast_Omentum, AP_Breast_Lung, AP_Breast_Kidney, AP_Breast_Colon]
methods:
- {name: Simple, builtin: Simple, estimator: ssac.learning.competitors.LabeledOnlyClassifier}
- name: Random
  builtin: Random
  estimator: ssac.learning.competitors.CoTrainingClassifier
  params: {split: random}
- name: Entropy
  builtin: Entropy
  estimator: ssac.learning.competitors.CoTrainingClassifier
  params: {split: entropy}
- {name: Co-Style, builtin: Co-Style, estimator: ssac.learning.competitors.CoStyleClassifier}
- name: UnSup
  builtin: UnSup
  estimator: ssac.learning.competitors.CoTrainingClassifier
  params: {split: correlation}
- {name: Self, builtin: Self, estimator: ssac.learning.competitors.SelfTrainingClassifier}
- {name: Ours, builtin: Ours, estimator: ssac.learning.multi_view.MultiViewClassifier}
- {name: Ideal, builtin: Ideal, estimator: ssac.learning.competitors.LabeledOnlyClassifier, all_labels: true}
metrics: [auc]
repeats: 5
seed: 0
compare_with: null
families: {}
control: []
margin: null
notes: []
reproduce: true
protocol: published
labels: [5, 3, 10]
attributes: 50
classifier: naive-bayes
folds: 5
record:
  format: 1
  versions: {ssac: 0.1.0, bibtexparser: 2.1.0, huggingface-hub: 2.9.0, joblib: 1.6.0, numba: 0.68.1, numpy: 2.4.6,
    openpyxl: 3.1.5, pandas: 3.1.2, pyarrow: 27.0.0, pydantic: 2.14.4, pylatexenc: '2.11', python: 3.11.7, pyyaml: 6.0.5,
    rdata: 1.1.0, rispy: 0.10.0, scikit-learn: 1.9.1, scikit-posthocs: 0.20.0, scipy: 1.17.1, textual: 8.2.8, threadpoolctl: 3.8.0,
    tokenizers: 0.23.3}
  data: {}
  incomplete: [AP_Breast_Colon, AP_Breast_Kidney, AP_Breast_Lung, AP_Breast_Omentum, AP_Breast_Ovary, AP_Breast_Prostate,
    AP_Breast_Uterus, AP_Colon_Kidney, AP_Colon_Lung, AP_Colon_Omentum, AP_Colon_Ovary, AP_Colon_Prostate, AP_Colon_Uterus,
    AP_Endomet_Breast, AP_Endomet_Colon, AP_Endomet_Kidney, AP_Endomet_Lung, AP_Endomet_Ovary, AP_Endomet_Uterus,
    AP_Endometrium_Omentum, AP_Endometrium_Prostate, AP_Lung_Kidney, AP_Lung_Uterus, AP_Omentum_Kidney, AP_Omentum_Lung,
    AP_Omentum_Ovary, AP_Omentum_Prostate, AP_Omentum_Uterus, AP_Ovary_Kidney, AP_Ovary_Lung, AP_Ovary_Uterus, AP_Prostate_Kidney,
    AP_Prostate_Lung, AP_Prostate_Ovary, AP_Prostate_Uterus, AP_Uterus_Kidney, OVA_Breast, OVA_Colon, OVA_Endometrium,
    OVA_Kidney, OVA_Lung, OVA_Omentum, OVA_Ovary, OVA_Prostate, OVA_Uterus]
  metrics:
    auc: {title: AUC, higher_is_better: true}
  bounds: [Ideal]
  setting: {protocol: published, labels: 5}
  files: [README.md, report.html, verdicts.csv]
