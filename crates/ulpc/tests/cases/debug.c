// RUN: ulpc compile %s -o out.ll -g --report | FileCheck %s --check-prefix=REPORT
// RUN: FileCheck %s < out.ll
// RUN: ulpc compile %s -o out.o -g; llvm-dwarfdump --verify out.o
// RUN: ulpc compile %s -o - --emit ll | not grep DILocation
#include <math.h>

// CHECK: call {{<.*>}} @llvm.arithmetic.fence{{.*}}, !dbg [[CALL:![0-9]+]]
void layer(int n, float *values) {
  for (int i = 0; i < n; i++) {
    // REPORT: debug.c:[[@LINE+2]]:17 layer tanh f32
    // CHECK: [[CALL]] = !DILocation(line: [[@LINE+1]], column: 17
    values[i] = tanhf(values[i]);
  }
}
