// Stands for the CUDA driver. Every kernel is exp, made wrong by FAULT units in the last place.
#include <math.h>
#include <stdint.h>
#include <stdlib.h>

#ifndef FAULT
#define FAULT 0
#endif

static void copy(char *to, const char *from, size_t size) {
  for (size_t at = 0; at < size; at++) {
    to[at] = from[at];
  }
}

int cuInit(void) { return 0; }
int cuDeviceGet(void) { return 0; }
int cuDevicePrimaryCtxRetain(void) { return 0; }
int cuCtxSetCurrent(void) { return 0; }
int cuCtxSynchronize(void) { return 0; }
int cuModuleLoadData(void) { return 0; }
int cuModuleGetFunction(void) { return 0; }
int cuDeviceGetName(char *name) { return copy(name, "Mock", sizeof "Mock"), 0; }
int cuDeviceGetAttribute(int *digit) { return *digit = 8, 0; }
int cuMemAlloc_v2(void **memory, size_t size) { return (*memory = malloc(size)) == NULL; }
int cuMemcpyHtoD_v2(char *to, const char *from, size_t size) { return copy(to, from, size), 0; }
int cuMemcpyDtoH_v2(char *to, const char *from, size_t size) { return copy(to, from, size), 0; }

// The launch's geometry is eight words that the mock has no use for.
typedef uintptr_t Word;
int cuLaunchKernel(Word kernel, Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word stream,
                   void **parameters) {
  (void)(kernel | a | b | c | d | e | f | g | stream);
  const uint64_t *in = *(uint64_t **)parameters[0], count = *(uint64_t *)parameters[4];
  uint64_t *out = *(uint64_t **)parameters[3];
  for (uint64_t i = 0; i < count; i++) {
    union {
      uint32_t bits;
      float value;
    } word = {(uint32_t)in[i]};
    word.value = (float)exp((double)word.value);
    out[i] = word.bits + (uint64_t)(isnormal(word.value) && word.value < 2) * FAULT;
  }
  return 0;
}
