#include <math.h>

void wave(int n, const float *restrict t, float *restrict y) {
  for (int i = 0; i < n; i++) y[i] = expf(-t[i]) * sinf(t[i]);
}
