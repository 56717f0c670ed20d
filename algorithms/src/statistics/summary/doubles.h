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

// The correctly rounded square root of a finite number that is not negative, digit by digit. Not every
// device's own is correctly rounded, and some have none.
FUNCTION wide square_root(wide x) {
    const u64 bits = wide_bits(x), field = bits >> 52;
    if (bits == 0) {
        return x;
    }
    const u32 shift = field == 0 ? leading_zeros_u64(bits) : 11;
    // With twice the bias, so that half of it is the root's.
    const u32 exponent = (u32)max(field, (u64)1) + 1023 + 11 - shift;
    const u64 digits = (bits << shift | DOUBLE_SIGN) >> (exponent % 2 == 0);
    u64 root = 0, remainder = 0;
    for (u32 step = 0; step < 54; step++) {
        // Shifting `digits` along would make a funnel shift, which Oclgrind lacks.
        remainder = remainder << 2 | (step < 32 ? digits >> (62 - 2 * step) & 3 : 0);
        const bool fits = remainder > root << 2;
        remainder -= fits ? root << 2 | 1 : 0;
        root = root << 1 | fits;
    }
    // A root is never halfway between two doubles, so its 54th bit alone decides the rounding.
    return wide_from_bits(((u64)(exponent / 2 - 1) << 52) + (root + 1) / 2);
}
