// RUN: check() { ulpc compile %s -o - --emit ll --target $1 | FileCheck %s -D#LANES=$2; }
// RUN: check x86-64 4; check x86-64-v3 8; check x86-64-v4 16; check skylake-avx512 16; check aarch64 4
// The output calls no math library, with or without FMA.
// RUN: for target in x86-64 x86-64-v2 sandybridge znver5 aarch64 neoverse-v2; do
// RUN:   ulpc compile %s -o out.o --target $target; test -z "$(llvm-nm --undefined-only out.o)"
// RUN: done
// A user's own pipeline can vectorise too.
// RUN: ulpc compile %s -o low.ll --lower-only --target x86-64-v3
// RUN: FileCheck %s --check-prefix=LOWERED < low.ll
// RUN: opt -O3 -S low.ll | FileCheck %s --check-prefix=OWN
#include <math.h>

// CHECK-LABEL: define {{.*}} @plain
// CHECK: store <[[#LANES]] x float>
// LOWERED-LABEL: define {{.*}} @plain
// LOWERED: alloca
// LOWERED: call float @ulpc.sin.f32.high(
// OWN: call <8 x float> @ulpc.sin.f32.high.v8(
void plain(int n, const float *in, float *out) {
  for (int i = 0; i < n; i++) out[i] = sinf(in[i]);
}

static float softplus(float x) { return logf(1 + expf(x)); }

// CHECK-LABEL: define {{.*}} @through_a_helper
// CHECK: store <[[#LANES]] x float>
void through_a_helper(int n, float *values) {
  for (int i = 0; i < n; i++) values[i] = softplus(values[i]) * sqrtf(values[i]);
}

// CHECK-LABEL: define {{.*}} @conditional
// CHECK: store <[[#LANES]] x float>
void conditional(int n, float *values) {
  for (int i = 0; i < n; i++) values[i] = values[i] > 0 ? values[i] : expf(values[i]) - 1;
}

// The sum keeps its order, and the calls still vectorise.
// CHECK-LABEL: define {{.*}} @summed
// CHECK: call float @llvm.vector.reduce.fadd.v
float summed(int n, const float *values) {
  float sum = 0;
  for (int i = 0; i < n; i++) sum += expf(values[i]);
  return sum;
}

// CHECK-LABEL: define {{.*}} @folded
// CHECK-NEXT: ret float 0x4005BF0A80000000
float folded(void) { return expf(1); }
