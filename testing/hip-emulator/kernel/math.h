// HIP's math library, from the host's. Its errors say nothing of AMD's.
#pragma once

#include "builtins.h"

#define UNARY(name)                                                 \
    inline float name##f(float x) { return __builtin_##name##f(x); } \
    inline double name(double x) { return __builtin_##name(x); }
#define BINARY(name)                                                            \
    inline float name##f(float x, float y) { return __builtin_##name##f(x, y); } \
    inline double name(double x, double y) { return __builtin_##name(x, y); }

UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan)
UNARY(sinh) UNARY(cosh) UNARY(tanh) UNARY(asinh) UNARY(acosh) UNARY(atanh)
UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
UNARY(erf) UNARY(erfc)
UNARY(floor) UNARY(ceil) UNARY(rint) UNARY(trunc)
BINARY(hypot) BINARY(pow) BINARY(atan2) BINARY(fmin) BINARY(fmax)

#undef UNARY
#undef BINARY

// The host's f64 cube root is less accurate than AMD allows.
inline float cbrtf(float x) { return __builtin_cbrtf(x); }
inline double cbrt(double x) { return __builtin_cbrtl(x); }
inline float sqrtf(float x) { return sqrt(x); }
inline float fmaf(float a, float b, float c) { return fma(a, b, c); }
inline float rsqrtf(float x) { return 1 / sqrt(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float __sinf(float x) { return sinf(x); }
inline float __cosf(float x) { return cosf(x); }
