// Contracts in C, C++, CUDA and HIP source, and the operations that <math.h> lacks.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef ULPC_H
#define ULPC_H

#ifndef __ULPC__
#error "only ulpc keeps these contracts: compile with `ulpc cc`, or with its plugin and -D__ULPC__"
#endif

// Each of these goes before a function, or before a local variable, where it is for the one
// operation that gives the first value. The arguments are those of the flag of the same name.
//
//   ULPC_MAX_ERROR(4) ULPC_DOMAIN(sin=-100:100) float wave(float t) { ... }
//   ULPC_ROUNDING(up) double upper = exp(x);
#define ULPC_MAX_ERROR(...) ULPC_SET_("max_error", ULPC_EXPANDED_(__VA_ARGS__))
#define ULPC_MAX_ABS_ERROR(...) ULPC_SET_("max_abs_error", ULPC_EXPANDED_(__VA_ARGS__))
#define ULPC_ROUNDING(...) ULPC_SET_("rounding", #__VA_ARGS__)
#define ULPC_DOMAIN(...) ULPC_SET_("domain", #__VA_ARGS__)
#define ULPC_DENORMALS(mode) ULPC_SET_("denormals", #mode)
#define ULPC_EXCEPTIONS(mode) ULPC_SET_("exceptions", #mode)
#define ULPC_REPRODUCIBLE ULPC_SET_("reproducible", "true")
// These three are for an operation only.
#define ULPC_SATURATE ULPC_SET_("saturate", "true")
#define ULPC_FTZ ULPC_SET_("ftz", "true")
#define ULPC_RELU ULPC_SET_("relu", "true")

// One operation under a contract, as an expression: ULPC_WITH(ULPC_MAX_ERROR(4), sinf(x)).
#define ULPC_WITH(contract, ...)                                                                   \
  __extension__({                                                                                  \
    contract __typeof__(__VA_ARGS__) ulpc_result_ = (__VA_ARGS__);                                 \
    ulpc_result_;                                                                                  \
  })

#define ULPC_EXPANDED_(...) #__VA_ARGS__
#define ULPC_SET_(field, text) __attribute__((annotate("ulpc." field "=" text)))
#if defined(__CUDA__) || defined(__HIP__)
#define ULPC_ANYWHERE_ __attribute__((host, device))
#else
#define ULPC_ANYWHERE_
#endif
#define ULPC_DECLARE_(signature, name)                                                             \
  ULPC_ANYWHERE_ __attribute__((const, nothrow)) signature __asm__("llvm.fpbuiltin." name)

#ifdef __cplusplus
extern "C" {
#endif

ULPC_DECLARE_(float ulpc_sigmoidf(float), "sigmoid.f32");
ULPC_DECLARE_(float ulpc_siluf(float), "silu.f32");
ULPC_DECLARE_(float ulpc_geluf(float), "gelu.f32");
ULPC_DECLARE_(float ulpc_gelu_tanhf(float), "gelu_tanh.f32");
ULPC_DECLARE_(float ulpc_softplusf(float), "softplus.f32");
ULPC_DECLARE_(float ulpc_rsqrtf(float), "rsqrt.f32");
ULPC_DECLARE_(double ulpc_rsqrt(double), "rsqrt.f64");
ULPC_DECLARE_(float ulpc_sinpif(float), "sinpi.f32");
ULPC_DECLARE_(double ulpc_sinpi(double), "sinpi.f64");
ULPC_DECLARE_(float ulpc_cospif(float), "cospi.f32");
ULPC_DECLARE_(double ulpc_cospi(double), "cospi.f64");
ULPC_DECLARE_(float ulpc_powif(float, int), "powi.f32");
ULPC_DECLARE_(double ulpc_powi(double, int), "powi.f64");

// ulpc_add_up(a, b) and ulpc_add_upf(a, b), and the same for sub, mul, div, sqrt and fma, and for
// down and zero. No flag lets clang fold or fuse them.
#define ULPC_ROUNDED_(type, suffix, name, direction, parameters, arguments)                        \
  ULPC_ANYWHERE_ static __inline__ __attribute__((always_inline, unused))                          \
  type ulpc_##name##_##direction##suffix parameters {                                              \
    ULPC_ROUNDING(direction) type result = ulpc_##name##suffix##_ arguments;                       \
    return result;                                                                                 \
  }
#define ULPC_DIRECTED_(type, suffix, format, name, parameters, arguments)                          \
  ULPC_DECLARE_(type ulpc_##name##suffix##_ parameters, #name "." #format);                        \
  ULPC_ROUNDED_(type, suffix, name, up, parameters, arguments)                                     \
  ULPC_ROUNDED_(type, suffix, name, down, parameters, arguments)                                   \
  ULPC_ROUNDED_(type, suffix, name, zero, parameters, arguments)
#define ULPC_ARITHMETIC_(type, suffix, format)                                                     \
  ULPC_DIRECTED_(type, suffix, format, add, (type a, type b), (a, b))                              \
  ULPC_DIRECTED_(type, suffix, format, sub, (type a, type b), (a, b))                              \
  ULPC_DIRECTED_(type, suffix, format, mul, (type a, type b), (a, b))                              \
  ULPC_DIRECTED_(type, suffix, format, div, (type a, type b), (a, b))                              \
  ULPC_DIRECTED_(type, suffix, format, sqrt, (type a), (a))                                        \
  ULPC_DIRECTED_(type, suffix, format, fma, (type a, type b, type c), (a, b, c))
ULPC_ARITHMETIC_(float, f, f32)
ULPC_ARITHMETIC_(double, , f64)

// ulpc_to_e4m3(x) gives a code, and ulpc_from_e4m3(code) its value. A contract on the call sets
// the direction, and ULPC_SATURATE keeps the result finite. _Float16 and __bf16 need only a cast.
#define ULPC_NARROW_(format)                                                                       \
  ULPC_DECLARE_(unsigned char ulpc_to_##format(float), "convert.f32." #format);                    \
  ULPC_DECLARE_(float ulpc_from_##format(unsigned char), "convert." #format ".f32")
ULPC_NARROW_(e5m2);
ULPC_NARROW_(e4m3);
ULPC_NARROW_(e5m2fnuz);
ULPC_NARROW_(e4m3fnuz);
ULPC_NARROW_(e3m2);
ULPC_NARROW_(e2m3);
ULPC_NARROW_(e2m1);
ULPC_NARROW_(e8m0);

#ifdef __cplusplus
}
#endif

#endif
