// Ordinary C: nothing here knows of ulpc.
#include <math.h>

static float normal_cdf(float x) { return 0.5f + 0.5f * erff(x * 0.70710678f); }

// Prices of European call options.
void black_scholes(int count, const float *spot, const float *strike, const float *years,
                   float rate, float volatility, float *price) {
  for (int i = 0; i < count; i++) {
    float spread = volatility * sqrtf(years[i]);
    float d1 = (logf(spot[i] / strike[i]) + rate * years[i]) / spread + 0.5f * spread;
    float discounted = strike[i] * expf(-rate * years[i]);
    price[i] = spot[i] * normal_cdf(d1) - discounted * normal_cdf(d1 - spread);
  }
}

// A bias and the GELU activation, in its tanh form.
void gelu_layer(int count, const float *input, const float *bias, float *output) {
  for (int i = 0; i < count; i++) {
    float x = input[i] + bias[i];
    output[i] = 0.5f * x * (1.0f + tanhf(0.79788456f * (x + 0.044715f * x * x * x)));
  }
}
