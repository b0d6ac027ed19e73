#!/usr/bin/env bash
# The CUDA tests and the GPU benchmark. Any arguments go to the benchmark.
set -euo pipefail
python=${PYTHON:-python}
cd "$(dirname "$0")/.."
export PYTHONPATH="$PWD${PYTHONPATH:+:$PYTHONPATH}"

# Without a device the tests would skip, and so pass.
"$python" -c 'import sys, torch; torch.cuda.is_available() or sys.exit("torch finds no CUDA device.")'
"$python" -m pytest tests/training/test_devices.py -k cuda
"$python" benchmarks/training.py --device cuda --runs 100 "$@"
