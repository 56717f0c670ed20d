// `wide` is an IEEE double: the device's own, or one made of integers, with the same bits.

#if NATIVE_WIDE

typedef f64 wide;
#define wide_from_bits f64_from_bits
#define wide_bits f64_bits
#define wide_of_f32 widened
#define wide_of_count(count) ((f64)(count))
#define wide_add(a, b) ((a) + (b))
#define wide_sub(a, b) ((a) - (b))
#define wide_mul(a, b) ((a) * (b))
#define wide_div(a, b) ((a) / (b))

#else

// Sums of f32 never overflow a double, and underflow only where nothing depends on them. So results
// below the normal range become zero, unless the kernel pays for WIDE_SUBNORMALS. An infinity is merely large.

#ifndef WIDE_SUBNORMALS
#define WIDE_SUBNORMALS 0
#endif

typedef u64 wide;
#define wide_from_bits(bits) (bits)
#define wide_bits(x) (x)
#define wide_of_f32 widened_bits
#define WIDE_SIGN ((u64)1 << 63)

FUNCTION i32 wide_exponent(wide x) {
    const i32 field = (i32)(x >> 52) & 0x7ff;
    return WIDE_SUBNORMALS && field == 0 ? -(i32)leading_zeros_u64(x << 12 | 1) : field;
}

// With its leading 1 at bit 62.
FUNCTION u64 wide_significand(wide x) {
    const i32 exponent = wide_exponent(x);
    return exponent > 0 ? (x << 11 | WIDE_SIGN) >> 1 : WIDE_SUBNORMALS ? x << 12 << -exponent >> 1 : 0;
}

// Rounds `significand × 2^(exponent − 1085)` to nearest, ties to even. Its lowest bit is set if
// anything below that was lost.
FUNCTION wide wide_rounded(u64 sign, i32 exponent, u64 significand) {
    const u32 shift = leading_zeros_u64(significand | 1);
    exponent += 1 - (i32)shift;
    significand <<= shift;
    if (WIDE_SUBNORMALS && exponent <= 0) {
        const u32 dropped = (u32)min(1 - exponent, 63);
        significand = significand >> dropped | (significand << (64 - dropped) != 0);
        exponent = 1;
    }
    const u64 kept = significand >> 11, up = (significand & 0x7ff) + (kept & 1) > 0x400;
    return significand == 0 || exponent <= 0 ? sign : sign | (((u64)(exponent - 1) << 52) + kept + up);
}

FUNCTION wide wide_of_count(u64 count) {
    return wide_rounded(0, 1085, count);
}

FUNCTION wide wide_add(wide a, wide b) {
    const wide large = a << 1 < b << 1 ? b : a, small = a ^ b ^ large;
    const u32 gap = (u32)min(wide_exponent(large) - wide_exponent(small), 63);
    u64 aligned = wide_significand(small) >> gap;
    aligned |= aligned << gap != wide_significand(small);
    const u64 total = wide_significand(large) + ((a ^ b) >= WIDE_SIGN ? 0 - aligned : aligned);
    return wide_rounded((total == 0 ? a & b : large) & WIDE_SIGN, wide_exponent(large), total);
}

FUNCTION wide wide_sub(wide a, wide b) {
    return wide_add(a, b ^ WIDE_SIGN);
}

FUNCTION wide wide_mul(wide a, wide b) {
    const u64 x = wide_significand(a), y = wide_significand(b) << 1;
    return wide_rounded((a ^ b) & WIDE_SIGN, wide_exponent(a) + wide_exponent(b) - 1022, mul_high_u64(x, y) | (x * y != 0));
}

// `b` is not zero.
FUNCTION wide wide_div(wide a, wide b) {
    const u64 divisor = wide_significand(b);
    u64 remainder = wide_significand(a), quotient = 0;
    for (u32 bit = 0; bit < 63; bit++) {
        quotient = quotient << 1 | (remainder >= divisor);
        remainder = (remainder >= divisor ? remainder - divisor : remainder) << 1;
    }
    return wide_rounded((a ^ b) & WIDE_SIGN, wide_exponent(a) - wide_exponent(b) + 1023, quotient | (remainder != 0));
}

#endif

// The correctly rounded square root of a finite number that is not negative, in integers. Not every
// device's own is correctly rounded, and some have none.
FUNCTION wide square_root(wide x) {
    const u64 bits = wide_bits(x), field = bits >> 52;
    if (bits == 0) {
        return x;
    }
    const u32 shift = field == 0 ? leading_zeros_u64(bits) : 11;
    // With twice the bias, so that half of it is the root's.
    const u32 exponent = (u32)max(field, (u64)1) + 1023 + 11 - shift;
    const u64 digits = (bits << shift | (u64)1 << 63) >> (exponent % 2 == 0);
#if NATIVE_WIDE
    // The device's root is a few steps off at most, so the remainder fits a word.
    u64 root = (u64)(sqrt((f64)digits) * (1 << 22));
    i64 remainder = (i64)((digits << 44) - root * root);
    for (; remainder < 0; root--) {
        remainder += (i64)(2 * root - 1);
    }
    for (; remainder > (i64)(2 * root); root++) {
        remainder -= (i64)(2 * root + 1);
    }
#else
    u64 root = 0, remainder = 0;
    for (u32 step = 0; step < 54; step++) {
        // Shifting `digits` along would make a funnel shift, which Oclgrind lacks.
        remainder = remainder << 2 | (step < 32 ? digits >> (62 - 2 * step) & 3 : 0);
        const bool fits = remainder > root << 2;
        remainder -= fits ? root << 2 | 1 : 0;
        root = root << 1 | fits;
    }
#endif
    // A root is never halfway between two doubles, so its 54th bit alone decides the rounding.
    return wide_from_bits(((u64)(exponent / 2 - 1) << 52) + (root + 1) / 2);
}

// The same, by the device's own where it has one, which HIP and OpenCL both require to round correctly.
#if NATIVE_WIDE
#define wide_root(x) sqrt(x)
#else
#define wide_root square_root
#endif
