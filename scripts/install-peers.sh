#!/usr/bin/env bash
# Puts Intel SVML and SLEEF, which only the benchmark and its test use, in the folder given.
set -euo pipefail
here=$(dirname "$0")
mkdir -p "$1"
peers=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [ ! -e "$peers/libsvml.so" ]; then
  "$here/unpack-wheel.sh" intel-cmplr-lib-rt "$scratch/svml" \
    "Put its libsvml.so and libintlc.so.5 in $peers."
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
