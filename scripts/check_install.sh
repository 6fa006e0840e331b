#!/usr/bin/env bash
# Installs a built wheel, then the git URL, into a clean environment outside the checkout, and uses each there.
# Usage: check_install.sh PYTHON [highest|lowest-direct]
set -euo pipefail
python=$1 resolution=${2:-highest} uv=${UV:-uv}
checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
extras=dask,pyreadstat # anndata has no wheels for the newest Python, and breaks the oldest scikit-learn's own checks.
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
[ -z "${SSAC_DATA:-}" ] || export SSAC_DATA=$(realpath "$SSAC_DATA")
export SSAC_CACHE=$scratch/cache
cd "$scratch"

use() {
    PATH=$PWD/$1/bin:$PATH "$checkout/scripts/every_job.sh" "$1-out"
}

"$uv" build --quiet --wheel --out-dir dist "$checkout"
"$uv" pip compile --quiet "$checkout/pyproject.toml" --extra "$extras" --python "$python" --resolution "$resolution" -o pins >/dev/null

echo "== The wheel on $("$python" --version), $resolution versions: the tests"
"$uv" venv --quiet --python "$python" wheel
"$uv" pip install --quiet --compile-bytecode --python wheel --constraint pins "$(echo dist/*.whl)[$extras]" pytest pytest-xdist psutil polars liac-arff
if wheel/bin/python -c 'import importlib.util, sys; sys.exit(not importlib.util.find_spec("onnxruntime"))'; then
    "$uv" pip install --quiet --python wheel --constraint pins onnx
else
    # The newest Python may have no ONNX Runtime yet, and then ssac reads text as words.
    unset SSAC_REQUIRE_TEXT_MODEL
fi
git -C "$checkout" archive HEAD | tar -x --one-top-level=suite --anchored --exclude=ssac
# Other versions of our dependencies warn about each other, which is no fault of ours.
(cd suite && env -u SSAC_DATA OPENBLAS_NUM_THREADS=1 ../wheel/bin/pytest --quiet --numprocesses 2 --override-ini filterwarnings=ignore)
use wheel

echo "== The git URL, installed read-only"
"$uv" venv --quiet --python "$python" git
"$uv" pip install --quiet --compile-bytecode --link-mode copy --python git --constraint pins "ssac @ git+file://$checkout"
chmod -R a-w git
before=$(find git | wc -l)
export XDG_CACHE_HOME=$scratch/user-cache
if [ "$(id -u)" = 0 ]; then
    # Root writes anywhere, unless it gives up the right.
    setpriv --bounding-set -dac_override bash -ec "$(declare -p checkout; declare -f use); use git"
else
    use git
fi
test "$(find git | wc -l)" = "$before"
echo "Both installs work."
