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

// The probabilities for one row of logits.
void softmax(int count, const float *logits, float *probabilities) {
  float largest = logits[0];
  for (int i = 0; i < count; i++) {
    largest = fmaxf(largest, logits[i]);
  }
  float sum = 0.0f;
  for (int i = 0; i < count; i++) {
    probabilities[i] = expf(logits[i] - largest);
    sum += probabilities[i];
  }
  for (int i = 0; i < count; i++) {
    probabilities[i] /= sum;
  }
}

// Rotary position embedding: each pair of features turns by its own angle.
void rotary_embedding(int count, float position, const float *restrict frequencies,
                      const float *restrict features, float *restrict turned) {
  for (int i = 0; i < count; i++) {
    float angle = position * frequencies[i];
    turned[i] = features[i] * cosf(angle) - features[count + i] * sinf(angle);
    turned[count + i] = features[i] * sinf(angle) + features[count + i] * cosf(angle);
  }
}

// Two normal deviates from each two uniform ones, by Box and Muller's method.
void box_muller(int count, const float *restrict uniform, float *restrict normal) {
  for (int i = 0; i < count; i++) {
    float radius = sqrtf(-2.0f * logf(uniform[i]));
    float angle = 6.2831853f * uniform[count + i];
    normal[i] = radius * cosf(angle);
    normal[count + i] = radius * sinf(angle);
  }
}

// A step of pendulums, whose damping falls with speed where they move fast.
void pendulum_step(int count, double step, const double *restrict angle,
                   const double *restrict speed, double *restrict next_speed) {
  for (int i = 0; i < count; i++) {
    double damping = fabs(speed[i]) > 0.5 ? exp(-speed[i] * speed[i]) : 0.7788;
    next_speed[i] = speed[i] - step * (9.81 * sin(angle[i]) + damping * speed[i]);
  }
}
