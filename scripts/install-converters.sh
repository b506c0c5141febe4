#!/usr/bin/env bash
# Makes a Python with ml_dtypes and PyTorch, which only the benchmark uses, in the folder given.
set -euo pipefail
"$1/bin/python" -c 'import ml_dtypes, torch' 2>/dev/null && exit 0
# conda-forge has a PyTorch without the gigabytes of CUDA that PyPI's brings.
if command -v micromamba >/dev/null; then
  micromamba create --quiet --yes --prefix "$(realpath -m "$1")" --channel conda-forge pytorch-cpu ml_dtypes
else
  "$(dirname "$0")/install.sh" python3-venv
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet ml_dtypes torch
fi
