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

diff -r -x __pycache__ -x _notebooks -x _published "$checkout/dglsize" site/dglsize
diff -r -x '*.py' -x '.*' -x __pycache__ "$checkout/notebooks" site/dglsize/_notebooks
diff -r "$checkout/paper/published" site/dglsize/_published

site/bin/dglsize audit site/dglsize/data/bundled/BACE.csv --epochs 2 --max-graphs 300 --jobs 1 --out audit
grep -q 'What helps' audit/report.html

if [ "${1:-}" != --audit-only ]; then
    site/bin/dglsize reproduce --profile quick --out quick
    grep -q 'Table 3' quick/report.md
    grep -q 'Training accuracy by depth' quick/report.md
    grep -q 'What works instead' quick/report.md
    grep -q 'What helps' quick/sample_audit/report.html
fi
echo "The wheel works outside the checkout."
