#!/usr/bin/env bash
# Puts NVIDIA's ptxas, nvdisasm and libdevice, and AMD's OCML, where ulpc looks for them.
# Built-in kernels need none of these. They serve .cubin output, --math-lib, tests and benchmarks.
set -euo pipefail
here=$(dirname "$0")
root=${XDG_DATA_HOME:-$HOME/.local/share}/ulpc
mkdir -p "$root"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Usage: from_wheel REQUIREMENT FILE...
from_wheel() {
  local requirement=$1 file
  shift
  [ ! -e "$root/${*: -1}" ] || return 0
  "$here/unpack-wheel.sh" "$requirement" "$scratch/wheel" "Put its $* in $root."
  for file in "$@"; do
    install "$(find "$scratch/wheel" -type f -name "$file" -print -quit)" "$root/$file"
  done
}

from_wheel 'nvidia-cuda-nvcc-cu12>=12.9' ptxas libdevice.10.bc
from_wheel nvidia-cuda-nvdisasm nvdisasm

if [ ! -e "$root/ocml.bc" ]; then
  # conda-forge has a newer OCML than Debian 12, whose own ulpc finds where apt puts it.
  if command -v micromamba >/dev/null && micromamba create --quiet --yes --no-deps \
    --prefix "$scratch/rocm" --channel conda-forge 'rocm-device-libs>=6'; then
    cp "$scratch/rocm/lib/amdgcn/bitcode/ocml.bc" "$root"
  else
    "$here/install.sh" rocm-device-libs
  fi
fi
