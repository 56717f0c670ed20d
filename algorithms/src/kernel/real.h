// The working precision, and its complex type.

#if DOUBLE_PRECISION
typedef f64 real;
typedef f64x2 cplx;
#define make_cplx make_f64x2
#else
typedef f32 real;
typedef f32x2 cplx;
#define make_cplx make_f32x2
#endif

FUNCTION cplx complex_add(cplx a, cplx b) {
    return make_cplx(a.x + b.x, a.y + b.y);
}

FUNCTION cplx complex_sub(cplx a, cplx b) {
    return make_cplx(a.x - b.x, a.y - b.y);
}

FUNCTION cplx complex_conj(cplx a) {
    return make_cplx(a.x, -a.y);
}

FUNCTION cplx complex_scale(cplx a, real factor) {
    return make_cplx(a.x * factor, a.y * factor);
}
