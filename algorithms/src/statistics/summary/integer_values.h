// The host's `QuantilePosition::resolve` for integers: exact until the last rounding.

#define ZERO_RANK ((u64)(IS_SIGNED ? SIGN_BIT : 0))
#define has_infinity(low, high) false
#define infinite_total(low, high) wide_from_bits(0)

FUNCTION wide value_of_rank(rank position) {
    const bool is_negative = position < ZERO_RANK;
    return with_sign(wide_of_count(is_negative ? ZERO_RANK - position : position - ZERO_RANK), is_negative);
}

// In fixed point, so that 64-bit integers are not rounded before the result is.
FUNCTION wide between(rank lower, rank upper, wide fraction) {
    const u64 gap = upper - lower, share = whole_part(wide_bits(fraction), 64);
    const wide whole = value_of_rank(lower + (rank)mul_high_u64(gap, share));
    return wide_add(whole, wide_mul(wide_of_count(gap * share), power_of_two(-64)));
}
