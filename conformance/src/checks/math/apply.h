// Calls the math function of a given number. It is included once for each precision, after SINGLE.

#if SINGLE
#define number f32
#define math f32_math
#define APPLY apply_f32
#else
#define number f64
#define math f64_math
#define APPLY apply_f64
#endif

FUNCTION number APPLY(u32 function, number x, number y, number z) {
    switch (function) {
        case FUNCTION_SQRT: return math(sqrt)(x);
        case FUNCTION_RSQRT: return math(rsqrt)(x);
        case FUNCTION_CBRT: return math(cbrt)(x);
        case FUNCTION_SIN: return math(sin)(x);
        case FUNCTION_COS: return math(cos)(x);
        case FUNCTION_TAN: return math(tan)(x);
        case FUNCTION_ASIN: return math(asin)(x);
        case FUNCTION_ACOS: return math(acos)(x);
        case FUNCTION_ATAN: return math(atan)(x);
        case FUNCTION_SINH: return math(sinh)(x);
        case FUNCTION_COSH: return math(cosh)(x);
        case FUNCTION_TANH: return math(tanh)(x);
        case FUNCTION_ASINH: return math(asinh)(x);
        case FUNCTION_ACOSH: return math(acosh)(x);
        case FUNCTION_ATANH: return math(atanh)(x);
        case FUNCTION_EXP: return math(exp)(x);
        case FUNCTION_EXP2: return math(exp2)(x);
        case FUNCTION_EXP10: return math(exp10)(x);
        case FUNCTION_EXPM1: return math(expm1)(x);
        case FUNCTION_LOG: return math(log)(x);
        case FUNCTION_LOG2: return math(log2)(x);
        case FUNCTION_LOG10: return math(log10)(x);
        case FUNCTION_LOG1P: return math(log1p)(x);
        case FUNCTION_ERF: return math(erf)(x);
        case FUNCTION_ERFC: return math(erfc)(x);
#if SINGLE
        case FUNCTION_NATIVE_SIN: return f32_native_sin(x);
        case FUNCTION_NATIVE_COS: return f32_native_cos(x);
#else
        case FUNCTION_NATIVE_SIN: return math(sin)(x);
        case FUNCTION_NATIVE_COS: return math(cos)(x);
#endif
        case FUNCTION_FMA: return math(fma)(x, y, z);
        case FUNCTION_HYPOT: return math(hypot)(x, y);
        case FUNCTION_POW: return math(pow)(x, y);
        case FUNCTION_ATAN2: return math(atan2)(x, y);
        default: return x / y;
    }
}

#undef APPLY
#undef math
#undef number
#undef SINGLE
