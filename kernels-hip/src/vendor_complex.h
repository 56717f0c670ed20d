// Calls one of the platform's own complex functions on each three operands.
//
// CUDA_NAMES is 1 for the functions of cuComplex.h and 0 for those of hip_complex.h, and SINGLE
// chooses the precision. Each function's number is defined as FUNCTION_ADD and so on.

#if CUDA_NAMES
#define VENDOR(name) cu##name
#else
#define VENDOR(name) hip##name
#endif

#if SINGLE
typedef f32 real;
typedef VENDOR(FloatComplex) complex;
typedef VENDOR(DoubleComplex) other_complex;
#define CALL(name) VENDOR(name##f)
#define to_other VENDOR(ComplexFloatToDouble)
#define from_other VENDOR(ComplexDoubleToFloat)
#else
typedef f64 real;
typedef VENDOR(DoubleComplex) complex;
typedef VENDOR(FloatComplex) other_complex;
#define CALL(name) VENDOR(name)
#define to_other VENDOR(ComplexDoubleToFloat)
#define from_other VENDOR(ComplexFloatToDouble)
#endif

FUNCTION complex pair(real re, real im) {
    complex z;
    z.x = re;
    z.y = im;
    return z;
}

FUNCTION complex call(u32 function, complex a, complex b, complex c) {
    switch (function) {
        case FUNCTION_REAL: return pair(CALL(Creal)(a), 0);
        case FUNCTION_IMAG: return pair(CALL(Cimag)(a), 0);
        case FUNCTION_CONJ: return CALL(Conj)(a);
        case FUNCTION_ADD: return CALL(Cadd)(a, b);
        case FUNCTION_SUB: return CALL(Csub)(a, b);
        case FUNCTION_MUL: return CALL(Cmul)(a, b);
        case FUNCTION_DIV: return CALL(Cdiv)(a, b);
        case FUNCTION_FMA: return CALL(Cfma)(a, b, c);
        case FUNCTION_ABS: return pair(CALL(Cabs)(a), 0);
#if !CUDA_NAMES
        case FUNCTION_SQABS: return pair(CALL(Csqabs)(a), 0);
#endif
        default: return from_other(to_other(a));
    }
}

// Each element has six numbers in `operands` and two in `results`.
KERNEL void vendor_complex(GLOBAL const real *RESTRICT operands, u64 operands_offset,
                           GLOBAL real *RESTRICT results, u64 results_offset, u32 count, u32 function) {
    const u32 index = group_id() * GROUP_SIZE + local_id();
    if (index >= count) return;
    GLOBAL const real *own = operands + operands_offset + (u64)6 * index;
    const complex result = call(function, pair(own[0], own[1]), pair(own[2], own[3]), pair(own[4], own[5]));
    results[results_offset + (u64)2 * index] = result.x;
    results[results_offset + (u64)2 * index + 1] = result.y;
}
