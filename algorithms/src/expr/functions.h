// What a rendered formula calls. Signs are changed on the bits, so that a subnormal survives on any device.

#define FLOAT_FUNCTIONS(type, word, mantissa, bias, flushes)                                                                       \
    FUNCTION type type##_magnitude(type x) { return type##_from_bits(type##_bits(x) << 1 >> 1); }                                  \
    FUNCTION type type##_negated(type x) { return type##_from_bits(type##_bits(x) ^ ~(~(word)0 >> 1)); }                           \
    FUNCTION word type##_rank(type x) {                                                                                            \
        const word bits = type##_bits(x), sign = ~(~(word)0 >> 1);                                                                 \
        return ((word)(2 * bias + 1) << mantissa) + (bits >= sign ? sign - bits : bits);                                           \
    }                                                                                                                              \
    /* A device that flushes subnormals still tells their ranks apart. */                                                          \
    FUNCTION bool type##_less_equal(type a, type b) { return a <= b && (!flushes || type##_rank(a) <= type##_rank(b)); }           \
    FUNCTION bool type##_less(type a, type b) { return flushes ? a <= b && type##_rank(a) < type##_rank(b) : a < b; }              \
    FUNCTION bool type##_equal(type a, type b) { return a == b && (!flushes || type##_rank(a) == type##_rank(b)); }                \
    FUNCTION type type##_min(type a, type b) {                                                                                     \
        return type##_equal(a, b) ? type##_from_bits(type##_bits(a) | type##_bits(b)) : type##_less(a, b) || a != a ? a : b;       \
    }                                                                                                                              \
    FUNCTION type type##_max(type a, type b) {                                                                                     \
        return type##_equal(a, b) ? type##_from_bits(type##_bits(a) & type##_bits(b)) : type##_less(b, a) || a != a ? a : b;       \
    }                                                                                                                              \
    FUNCTION type type##_two_to(i32 exponent) { return type##_from_bits((word)(exponent + bias) << mantissa); }                    \
    FUNCTION i32 type##_exponent(type a, type b) {                                                                                 \
        const i32 field = (i32)(max(type##_bits(a) << 1, type##_bits(b) << 1) >> (mantissa + 1));                                  \
        return max((i32)1, min(field, (i32)(2 * bias - 1))) - bias;                                                                \
    }                                                                                                                              \
    FUNCTION type type##_length(type a, type b) {                                                                                  \
        const type infinity = type##_two_to(bias + 1), down = type##_two_to(-type##_exponent(a, b)), x = a * down, y = b * down;   \
        const bool is_infinite = type##_magnitude(a) == infinity || type##_magnitude(b) == infinity;                               \
        return is_infinite ? infinity : sqrt(x * x + y * y) * type##_two_to(type##_exponent(a, b));                                \
    }

FLOAT_FUNCTIONS(f32, u32, 23, 127, FLUSHES_SUBNORMALS)

FUNCTION f32 u64_to_odd(u64 x) {
    const u32 dropped = 40 - min(leading_zeros_u64(x), 40u);
    const u64 kept = x >> dropped;
    return (f32)(u32)(kept | (kept << dropped != x)) * f32_two_to((i32)dropped);
}

#if HAS_FP64
FLOAT_FUNCTIONS(f64, u64, 52, 1023, 0)

FUNCTION f32 f64_to_odd(f64 x) {
    const f32 nearest = (f32)x;
    const f64 size = fabs((f64)nearest);
    return size > fabs(x) ? f32_from_bits((f32_bits(nearest) - 1) | 1) : size < fabs(x) ? f32_from_bits(f32_bits(nearest) | 1) : nearest;
}
#endif

FUNCTION u64 integer_power(u64 base, u64 exponent) {
    u64 power = 1;
    for (; exponent != 0; exponent /= 2, base *= base) {
        power *= exponent % 2 == 0 ? 1 : base;
    }
    return power;
}

FUNCTION u64 signed_power(i64 base, i64 exponent) {
    return exponent >= 0 || base == 1 || base == -1 ? integer_power((u64)base, (u64)exponent) : 0;
}
