// Any C compiler can use a library from `ulpc lib`. GCC also vectorises the loop by it.
//
//   ulpc lib sin pow --type f32,f64 --reproducible --target x86-64,x86-64-v3 -o libwaves.so
//   gcc -O3 -I. waves.c ./libwaves.so -o waves
#include <inttypes.h>
#include <stdio.h>

#include "libwaves.h"

enum { COUNT = 1000 };

static float angles[COUNT], sines[COUNT];
static double bases[COUNT], exponents[COUNT], powers[COUNT];

int main(void) {
  for (int i = 0; i < COUNT; i++) {
    angles[i] = (float)(i * i) / 8;
    bases[i] = i / 16.0;
    exponents[i] = (i - 500) / 2.0;
  }
  for (int i = 0; i < COUNT; i++) {
    sines[i] = ulpc_sin_f32(angles[i]);
  }
  ulpc_pow_f64_array(bases, exponents, powers, COUNT);
  for (int i = 0; i < COUNT; i++) {
    union {
      float value;
      uint32_t bits;
    } sine = {sines[i]};
    union {
      double value;
      uint64_t bits;
    } power = {powers[i]};
    printf("%08" PRIx32 " %016" PRIx64 "\n", sine.bits, power.bits);
  }
  return 0;
}
