#!/usr/bin/env bash
# Installs those of the given Debian packages that are missing, or says what to get.
set -euo pipefail

give_up() {
  echo "$1" >&2
  echo "Install these packages, or your system's equivalents, then run again with INSTALL=no:" >&2
  echo "  ${missing[*]}" >&2
  echo "Where your release has no LLVM 22, https://apt.llvm.org has the same packages." >&2
  exit 1
}

[ "${INSTALL:-yes}" != no ] || exit 0
if ! command -v cargo >/dev/null; then
  echo "Rust 1.89 or later is needed, with rustfmt and clippy. Get it from https://rustup.rs." >&2
  exit 1
fi

missing=()
for package in "$@"; do
  status=$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null || true)
  [ "$status" = installed ] || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

command -v apt-get >/dev/null || give_up "There is no apt-get here."
as_root=(env DEBIAN_FRONTEND=noninteractive)
if [ "$(id -u)" != 0 ]; then
  command -v sudo >/dev/null || give_up "Installing needs root, and there is no sudo here."
  as_root=(sudo "${as_root[@]}")
fi
echo "Installing ${missing[*]}"
"${as_root[@]}" apt-get update -qq || give_up "apt-get update failed."
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null ||
  give_up "apt-get install failed."
