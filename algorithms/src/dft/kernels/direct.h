// The definition, term by term. Each line here is one bin, k, of one transform.
//
// The N terms are taken in blocks. Within a block the factors are exp(−2πi·k·i/N), the same for
// every block, so they stay in registers; each block's sum is then turned by the factor of its
// first term. Every exponent is reduced modulo N in integers, and the blocks are added with
// Kahan's compensation, so the error does not grow with N.

#define BLOCK 16

FUNCTION u32 add_modulo(u32 a, u32 b, u32 modulus) {
    return a + b >= modulus ? a + b - modulus : a + b;
}

FUNCTION cplx block_sum(const Pass *pass, Line line, u32 first, u32 terms, const cplx *factors) {
    // Two sums, for shorter chains of dependent operations and of rounding errors.
    cplx sums[2] = {make_cplx(0, 0), make_cplx(0, 0)};
    UNROLL for (u32 term = 0; term < BLOCK; term++) {
        if (term < terms) {
            const cplx value = after_load(pass, line, first + term, load_element(pass, line, first, term));
            const cplx factor = factors[term];
            sums[term % 2] = add_scaled(add_scaled(sums[term % 2], times_minus_i(value), -factor.y), value, factor.x);
        }
    }
    return complex_add(sums[0], sums[1]);
}

KERNEL void direct_dft(PARAMETERS) {
    DECLARE_PASS(pass);
    const u32 number = group_id() * GROUP_SIZE + local_id();
    if (number >= numbers.geometry.lines) {
        return;
    }
    const Line line = locate(&pass, number);
    const u32 length = numbers.geometry.twiddles.modulus;

    cplx factors[BLOCK];
    u32 block_exponent = 0;
    UNROLL for (u32 term = 0; term < BLOCK; term++) {
        factors[term] = root_of_unity(numbers.geometry.twiddles, block_exponent);
        block_exponent = add_modulo(block_exponent, line.twiddle, length);
    }

    cplx total = make_cplx(0, 0), excess = make_cplx(0, 0);
    u32 exponent = 0;
    for (u32 first = 0; first < length; first += BLOCK) {
        const cplx block = first + BLOCK <= length ? block_sum(&pass, line, first, BLOCK, factors)
                                                   : block_sum(&pass, line, first, length - first, factors);
        const cplx root = root_of_unity(numbers.geometry.twiddles, exponent);
        const cplx corrected = complex_sub(fused_mul(block, root), excess);
        const cplx grown = complex_add(total, corrected);
        excess = complex_sub(complex_sub(grown, total), corrected);
        total = grown;
        exponent = add_modulo(exponent, block_exponent, length);
    }
    store_element(&pass, line, 0, 0, before_store(&pass, line, 0, complex_sub(total, excess)));
}
