#!/usr/bin/env bash
# Compiles models.c with ulpc and with clang, and compares them. Usage: run.sh ULPC FOLDER
set -euo pipefail
ulpc=$1 out=$2
clang=$("$ulpc" cc -print-prog-name=clang)
here=$(dirname "$0")
mkdir -p "$out"

echo "\$ ulpc compile $here/models.c -o models.o --report"
"$ulpc" compile "$here/models.c" -o "$out/ulpc.o" --report
"$ulpc" compile "$here/models.c" -o "$out/ulpc-correct.o" --max-error correct
"$clang" -O3 -march=native -c "$here/models.c" -o "$out/clang.o"
for build in clang ulpc ulpc-correct; do
  "$clang" -O2 -fuse-ld=lld "$here/measure.c" "$out/$build.o" -lm -o "$out/$build"
  "$out/$build" >"$out/$build.txt"
done

echo
paste "$out"/{clang,ulpc,ulpc-correct}.txt | awk '
  function row(name, build, time, error) {
    printf "%-15s%-26s%14s%10s%24s\n", name, build, time, sprintf("%.1fx", $2 / time), error
  }
  BEGIN { printf "%41s%14s%10s%24s\n", "", "ns per element", "speed", "largest absolute error" }
  {
    row($1, "clang -O3 with libm", $2, $3)
    row("", "ulpc, 1 ULP", $5, $6)
    row("", "ulpc, correctly rounded", $8, $9)
  }'
