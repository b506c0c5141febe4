// What `ulpc compile` gives C for a GPU, which has no C library: the part of <math.h> that needs none.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ULPC_GPU_MATH_H
#define ULPC_GPU_MATH_H

#define ULPC_UNARY_(name) double name(double); float name##f(float);
#define ULPC_BINARY_(name) double name(double, double); float name##f(float, float);

ULPC_UNARY_(exp) ULPC_UNARY_(exp2) ULPC_UNARY_(exp10) ULPC_UNARY_(expm1)
ULPC_UNARY_(log) ULPC_UNARY_(log2) ULPC_UNARY_(log10) ULPC_UNARY_(log1p)
ULPC_UNARY_(sin) ULPC_UNARY_(cos) ULPC_UNARY_(tan) ULPC_UNARY_(sinpi) ULPC_UNARY_(cospi)
ULPC_UNARY_(asin) ULPC_UNARY_(acos) ULPC_UNARY_(atan)
ULPC_UNARY_(sinh) ULPC_UNARY_(cosh) ULPC_UNARY_(tanh)
ULPC_UNARY_(asinh) ULPC_UNARY_(acosh) ULPC_UNARY_(atanh)
ULPC_UNARY_(erf) ULPC_UNARY_(erfc) ULPC_UNARY_(sqrt) ULPC_UNARY_(cbrt) ULPC_UNARY_(fabs)
ULPC_UNARY_(floor) ULPC_UNARY_(ceil) ULPC_UNARY_(trunc) ULPC_UNARY_(round) ULPC_UNARY_(rint)
ULPC_BINARY_(pow) ULPC_BINARY_(atan2) ULPC_BINARY_(hypot) ULPC_BINARY_(fmod)
ULPC_BINARY_(fmin) ULPC_BINARY_(fmax) ULPC_BINARY_(copysign)
double fma(double, double, double);
float fmaf(float, float, float);
double ldexp(double, int);
float ldexpf(float, int);
void sincos(double, double *, double *);
void sincosf(float, float *, float *);

#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define signbit(x) __builtin_signbit(x)

#define HUGE_VAL __builtin_inf()
#define HUGE_VALF __builtin_inff()
#ifndef INFINITY
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif

#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (M_2_PI / 2)
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 (M_SQRT2 / 2)

#endif
