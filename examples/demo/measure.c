// Times the functions of models.c, and compares them with the same formulas in long double.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

void black_scholes(int count, const float *spot, const float *strike, const float *years,
                   float rate, float volatility, float *price);
void gelu_layer(int count, const float *input, const float *bias, float *output);

enum { COUNT = 4096, ROUNDS = 2000 };
static const float RATE = 0.03f, VOLATILITY = 0.25f;
static float spot[COUNT], strike[COUNT], years[COUNT], input[COUNT], bias[COUNT], result[COUNT];

static float uniform(float low, float high) {
  static uint32_t state = 1;
  state = state * 1664525U + 1013904223U;
  return low + (high - low) * (float)(state >> 8) * 0x1p-24f;
}

static void price(void) { black_scholes(COUNT, spot, strike, years, RATE, VOLATILITY, result); }

static long double exact_price(int i) {
  long double spread = VOLATILITY * sqrtl(years[i]), growth = (long double)RATE * years[i];
  long double d1 = (logl((long double)spot[i] / strike[i]) + growth) / spread + spread / 2;
  return (spot[i] * erfcl(-d1 / sqrtl(2)) -
          strike[i] * expl(-growth) * erfcl((spread - d1) / sqrtl(2))) / 2;
}

static void activate(void) { gelu_layer(COUNT, input, bias, result); }

static long double exact_activation(int i) {
  long double x = (long double)input[i] + bias[i];
  return x / 2 * (1 + tanhl(0.79788456f * (x + 0.044715f * x * x * x)));
}

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void measure(const char *name, void (*run)(void), long double (*exact)(int)) {
  double least = INFINITY, worst = 0;
  for (int round = 0; round < ROUNDS; round++) {
    double start = nanoseconds();
    run();
    least = fmin(least, nanoseconds() - start);
  }
  for (int i = 0; i < COUNT; i++) {
    double error = (double)fabsl(result[i] - exact(i));
    worst = error <= worst || isnan(worst) ? worst : error;
  }
  printf("%s %.3f %.1e\n", name, least / COUNT, worst);
}

int main(void) {
  for (int i = 0; i < COUNT; i++) {
    spot[i] = uniform(50, 150);
    strike[i] = uniform(50, 150);
    years[i] = uniform(0.1f, 3);
    input[i] = uniform(-5, 5);
    bias[i] = uniform(-0.5f, 0.5f);
  }
  measure("Black-Scholes", price, exact_price);
  measure("GELU", activate, exact_activation);
  return 0;
}
