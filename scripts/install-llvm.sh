#!/usr/bin/env bash
# Installs LLVM, MLIR, clang and lld 22: from Debian, or else from conda-forge.
set -euo pipefail
here=$(dirname "$0")
settings=$here/../.cargo/config.toml
[ "${INSTALL:-yes}" != no ] && [ ! -e "$settings" ] || exit 0
if [ "${INSTALL:-yes}" != conda ] &&
  "$here/install.sh" llvm-22-dev libmlir-22-dev clang-22 lld-22 libpolly-22-dev libzstd-dev; then
  exit 0
fi

if ! conda=$(type -P micromamba || type -P mamba || type -P conda); then
  echo "LLVM 22 can also come from conda-forge. Install micromamba, mamba or conda, and run again." >&2
  exit 1
fi
prefix=${XDG_DATA_HOME:-$HOME/.local/share}/ulpc/llvm
echo "Installing LLVM 22 from conda-forge in $prefix"
[ -e "$prefix/include/mlir-c" ] || "$conda" create --yes --prefix "$prefix" \
  --override-channels --channel conda-forge llvmdev=22 mlir=22 clangxx=22 lld=22

mkdir -p "$(dirname "$settings")"
cat >"$settings" <<TOML
# Written by scripts/install-llvm.sh. Delete it to use the system's LLVM.
[env]
LLVM_SYS_221_PREFIX = '$prefix'

[build]
rustflags = ['-Clink-arg=-Wl,-rpath,$prefix/lib']
TOML
