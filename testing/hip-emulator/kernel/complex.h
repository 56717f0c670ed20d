// The complex functions that hipRTC has built in from ROCm 6.
#pragma once

#include "builtins.h"

struct alignas(8) hipFloatComplex { float x, y; };
struct alignas(16) hipDoubleComplex { double x, y; };

#define COMPLEX_FUNCTIONS(Z, Real, suffix)                                                          \
    inline Real hipCreal##suffix(Z z) { return z.x; }                                               \
    inline Real hipCimag##suffix(Z z) { return z.y; }                                               \
    inline Z hipConj##suffix(Z z) { return {z.x, -z.y}; }                                           \
    inline Real hipCsqabs##suffix(Z z) { return z.x * z.x + z.y * z.y; }                            \
    inline Real hipCabs##suffix(Z z) { return sqrt(hipCsqabs##suffix(z)); }                         \
    inline Z hipCadd##suffix(Z a, Z b) { return {a.x + b.x, a.y + b.y}; }                           \
    inline Z hipCsub##suffix(Z a, Z b) { return {a.x - b.x, a.y - b.y}; }                           \
    inline Z hipCmul##suffix(Z a, Z b) { return {a.x * b.x - a.y * b.y, a.y * b.x + a.x * b.y}; }   \
    inline Z hipCdiv##suffix(Z a, Z b) {                                                            \
        const Real norm = hipCsqabs##suffix(b);                                                     \
        return {(a.x * b.x + a.y * b.y) / norm, (a.y * b.x - a.x * b.y) / norm};                    \
    }                                                                                               \
    inline Z hipCfma##suffix(Z a, Z b, Z c) {                                                       \
        return {a.x * b.x + c.x - a.y * b.y, a.y * b.x + c.y + a.x * b.y};                          \
    }

COMPLEX_FUNCTIONS(hipFloatComplex, float, f)
COMPLEX_FUNCTIONS(hipDoubleComplex, double, )

#undef COMPLEX_FUNCTIONS

inline hipDoubleComplex hipComplexFloatToDouble(hipFloatComplex z) { return {z.x, z.y}; }
inline hipFloatComplex hipComplexDoubleToFloat(hipDoubleComplex z) { return {float(z.x), float(z.y)}; }
