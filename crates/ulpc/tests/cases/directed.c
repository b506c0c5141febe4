// RUN: for level in 0 3; do
// RUN:   ulpc compile %s -o out.o -O$level --rounding down; clang out.o -o program
// RUN:   ./program | FileCheck %s
// RUN: done
// RUN: ulpc compile %s -o out.ll --target x86-64-v3 --rounding down; grep -q '<8 x float>' out.ll
// RUN: not grep -E 'call .*constrained' out.ll
// RUN: fails 1 ulpc compile %s -o out.o --rounding up -DWIDE | grep 'x86_fp80 cannot round up'

#include <stdio.h>

#ifdef WIDE
long double next(long double x) { return x + 1; }
#endif

void clamped_sums(const float *a, const float *b, float *restrict sums, int count) {
  for (int i = 0; i < count; i++) {
    sums[i] = a[i] > 0 ? a[i] + b[i] : __builtin_floorf(b[i]);
  }
}

int main(void) {
  // Constants round in the direction too.
  // CHECK: 0x1.555554p-2 0x1.999998p-4 0x1.000002p+24 -0x1.000002p+0 2
  printf("%a %a %a %a %d\n", 1.0f / 3, (float)0.1, (float)16777219, -1.0f * 1.0f - 1e-20f, (int)2.5);
}
