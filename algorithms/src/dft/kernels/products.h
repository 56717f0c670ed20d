// Complex products with every multiply-add written out, so that no compiler chooses which to fuse.

#ifndef unpaired
#define unpaired(value) (value)
#endif

FUNCTION cplx fused_mul(cplx a, cplx b) {
    return make_cplx(multiply_add(a.x, b.x, -(a.y * b.y)), multiply_add(a.x, b.y, a.y * b.x));
}

// a + b·factor
FUNCTION cplx add_scaled(cplx a, cplx b, real factor) {
    return make_cplx(multiply_add(b.x, factor, a.x), multiply_add(b.y, factor, a.y));
}

FUNCTION cplx times_minus_i(cplx a) {
    return make_cplx(a.y, -a.x);
}
