// The host's `QuantilePosition::resolve` for floats, operation for operation.

FUNCTION wide value_of_rank(rank position) {
    const rank bits = position < INFINITY_BITS ? SIGN_BIT | (INFINITY_BITS - position) : position - INFINITY_BITS;
#if ELEMENT_BYTES == 8
    return wide_from_bits(bits);
#else
    return wide_of_f32(single_bits(bits));
#endif
}

FUNCTION bool has_infinity(rank low, rank high) {
    return low == 0 || high == LAST_RANK;
}

// What an infinity at either end makes of a sum, a mean or a quantile.
FUNCTION wide infinite_total(rank low, rank high) {
    return wide_from_bits(low != 0 ? DOUBLE_INFINITY : high != LAST_RANK ? DOUBLE_SIGN | DOUBLE_INFINITY : DOUBLE_NAN);
}

// `fraction` is above 0 and below 1.
FUNCTION wide between(rank lower, rank upper, wide fraction) {
    if (has_infinity(lower, upper)) {
        return infinite_total(lower, upper);
    }
    const wide low = value_of_rank(lower), high = value_of_rank(upper), gap = wide_sub(high, low);
    if (wide_bits(gap) == DOUBLE_INFINITY) {
        return unsigned_zero(wide_add(wide_mul(low, wide_sub(power_of_two(0), fraction)), wide_mul(high, fraction)));
    }
    return unsigned_zero(lesser(wide_add(low, wide_mul(gap, fraction)), high));
}
