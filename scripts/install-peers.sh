#!/usr/bin/env bash
# Puts Intel SVML and SLEEF, which only the benchmark uses, in the folder given.
set -euo pipefail
here=$(dirname "$0")
mkdir -p "$1"
peers=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [ ! -e "$peers/libsvml.so" ]; then
  python3 -m pip --version >/dev/null 2>&1 || "$here/install.sh" python3-pip
  if ! python3 -m pip download --quiet --no-deps --dest "$scratch" intel-cmplr-lib-rt; then
    echo "Cannot fetch SVML. Put libsvml.so and libintlc.so.5, from the PyPI package" \
      "intel-cmplr-lib-rt, in $peers." >&2
    exit 1
  fi
  python3 -m zipfile --extract "$scratch"/*.whl "$scratch/svml"
  cp "$scratch"/svml/*.data/data/lib/{libintlc.so.5,libsvml.so} "$peers"
fi

if [ ! -e "$peers/libsleef.so" ]; then
  # conda-forge has a newer SLEEF than Debian 12.
  if command -v micromamba >/dev/null &&
    micromamba create --quiet --yes --prefix "$scratch/sleef" --channel conda-forge sleef; then
    cp --dereference "$scratch/sleef/lib/libsleef.so" "$peers"
  else
    "$here/install.sh" libsleef-dev
    cp --dereference /usr/lib/x86_64-linux-gnu/libsleef.so "$peers"
  fi
fi
