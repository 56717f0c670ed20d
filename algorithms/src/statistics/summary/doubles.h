// What finishing needs of `wide` besides arithmetic. All of it is on bits, so that every device agrees.

#define DOUBLE_SIGN ((u64)1 << 63)
#define DOUBLE_INFINITY ((u64)0x7ff << 52)
#define DOUBLE_NAN ((u64)0xfff << 51)

FUNCTION wide power_of_two(i32 exponent) {
    return wide_from_bits((u64)(1023 + exponent) << 52);
}

FUNCTION wide with_sign(wide magnitude, bool is_negative) {
    return wide_from_bits(wide_bits(magnitude) | (is_negative ? DOUBLE_SIGN : 0));
}

// Rises with the value, and is 0 for both zeros.
FUNCTION i64 order_of(wide x) {
    const u64 bits = wide_bits(x);
    return (i64)(bits >= DOUBLE_SIGN ? DOUBLE_SIGN - bits : bits);
}

FUNCTION wide lesser(wide a, wide b) {
    return order_of(b) < order_of(a) ? b : a;
}

FUNCTION wide greater(wide a, wide b) {
    return order_of(b) > order_of(a) ? b : a;
}

// Turns −0 into +0.
FUNCTION wide unsigned_zero(wide x) {
    return order_of(x) == 0 ? wide_from_bits(0) : x;
}
