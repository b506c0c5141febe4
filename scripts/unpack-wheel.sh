#!/usr/bin/env bash
# Unpacks a PyPI package. Usage: unpack-wheel.sh REQUIREMENT FOLDER ADVICE-ON-FAILURE
set -euo pipefail
python3 -m pip --version >/dev/null 2>&1 || "$(dirname "$0")/install.sh" python3-pip
download=$(mktemp -d)
trap 'rm -rf "$download"' EXIT
if ! python3 -m pip download --quiet --disable-pip-version-check --no-deps --dest "$download" "$1"; then
  echo "Cannot fetch $1 from PyPI. $3" >&2
  exit 1
fi
python3 -m zipfile --extract "$download"/*.whl "$2"
