#!/usr/bin/env bash
# Install a wheel of this checkout into a scratch folder, and use it from there.
set -euo pipefail
python=${PYTHON:-python}
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"$python" -m pip wheel --quiet --no-deps --wheel-dir . "$checkout"
"$python" -m pip install --quiet --no-deps --target site dglsize-*.whl
unset DGLSIZE_MIRROR
export PYTHONPATH="$scratch/site" DGLSIZE_HOME="$scratch/home"
"$python" -c 'import dglsize, sys; assert dglsize.__file__.startswith(sys.argv[1])' "$PYTHONPATH"

site/bin/dglsize reproduce --profile quick --out quick
site/bin/dglsize audit site/dglsize/data/bundled/BACE.csv --epochs 2 --max-graphs 300 --out audit
grep -q 'Table 3' quick/report.md
grep -q 'Training accuracy by depth' quick/report.md
grep -q 'What works instead' quick/report.md
grep -q 'What helps' quick/sample_audit/report.html
grep -q 'What helps' audit/report.html
echo "The wheel works outside the checkout."
