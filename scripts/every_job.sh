#!/usr/bin/env bash
# Does each job once, with the ssac and python that are first on PATH, in a new folder.
# Usage: every_job.sh FOLDER
set -euo pipefail
mkdir "$1"
cd "$1"
exec >/dev/null

python - <<'PYTHON'
from sklearn.datasets import load_wine

X, y = load_wine(return_X_y=True, as_frame=True)
X.assign(grape=y.map("grape {}".format).where(y.index % 15 == 0)).to_csv("wine.csv", index=False)
X.assign(ash=X.ash.mask(X.index % 7 == 0)).to_excel("gaps.xlsx", index=False)
PYTHON

ssac label wine.csv --target grape -o labelled.xlsx --save-model label.ssac --report label.html
ssac cluster wine.csv --target grape -o modules.csv --plot modules.png
ssac group wine.csv --seeds grape -o grouped.parquet --save-model group.ssac --report group.html
ssac impute gaps.xlsx -o filled.xlsx --save-model impute.ssac
ssac impute gaps.xlsx --draws 5 -o draws.csv
for job in label group impute; do
    ssac predict $job.ssac gaps.xlsx -o $job.csv
done
ssac run demo --offline --fresh --out .
ssac compare demo/table.csv
if [ -n "${SSAC_DATA:-}" ]; then
    echo '{name: own, task: classification, datasets: [alon, ADHD], methods: [Simple, Ours], repeats: 1}' >own.yaml
    ssac run own.yaml --offline --out .
    test -s own/table.csv
fi
for file in labelled.xlsx modules.png grouped.parquet filled.xlsx {draws,label,group,impute}.csv {label,group,demo/report}.html; do
    test -s "$file"
done
