// A pair's absolute and relative error, rounded as the host rounds them in f32 or f64.
//
// Where the device's f32 would not give those bits, each step is done as a `wide` and then rounded.

#if IN_HARDWARE_F32
typedef f32 measure;
typedef u32 measure_word;
#define measure_of single_of
#define measure_bits f32_bits
#define measure_from_bits f32_from_bits
#define measure_add(a, b) ((a) + (b))
#define measure_sub(a, b) ((a) - (b))
#define measure_mul(a, b) ((a) * (b))
#define measure_div(a, b) ((a) / (b))
#define MEASURE_INFINITY 0x7f800000u
#else
typedef wide measure;
typedef u64 measure_word;
#define measure_of wide_of
#define measure_bits wide_bits
#define measure_from_bits wide_from_bits
#define rounded(x) (ROUNDS_TO_F32 ? wide_of_f32(narrowed(x, 32, 23)) : (x))
#define measure_add(a, b) rounded(wide_add(a, b))
#define measure_sub(a, b) rounded(wide_sub(a, b))
#define measure_mul(a, b) rounded(wide_mul(a, b))
#define measure_div(a, b) rounded(wide_div(a, b))
#define MEASURE_INFINITY ((u64)0x7ff << 52)
#endif

#define IS_SOFTWARE (!IN_HARDWARE_F32 && !NATIVE_WIDE)
#define MEASURE_SIGN ((measure_word)1 << (8 * sizeof(measure) - 1))

// Rises with the magnitude, and is greatest for a NaN.
FUNCTION measure_word key_of(measure x) {
    return measure_bits(x) << 1;
}

FUNCTION bool is_finite(measure x) {
    return key_of(x) < MEASURE_INFINITY << 1;
}

FUNCTION measure magnitude_of(measure x) {
#if IS_SOFTWARE
    return x << 1 >> 1;
#else
    return fabs(x);
#endif
}

#if PARTS == 2
// It overflows only where the result does.
FUNCTION measure modulus_of(const measure *parts) {
    const measure_word high = max(key_of(parts[0]), key_of(parts[1])) >> 1, low = min(key_of(parts[0]), key_of(parts[1])) >> 1;
    if (low == 0 || high >= MEASURE_INFINITY) {
        return wide_from_bits(high);
    }
    const wide ratio = wide_div(wide_from_bits(low), wide_from_bits(high));
    return wide_mul(wide_from_bits(high), wide_root(wide_add(wide_of_count(1), wide_mul(ratio, ratio))));
}
#endif

typedef struct {
    measure error; // with either sign. It is not finite if the pair is not
    measure size;  // of the right value
    measure_word is_finite;
    measure_word is_same;
    measure_word are_both_nan;
} Gap;

FUNCTION Gap gap_of(Packet packet, u32 lane, steps distance) {
    measure errors[PARTS], sizes[PARTS];
    measure_word left_key = 0, right_key = 0;
    Gap gap = {0, 0, true, true, false};
    UNROLL for (u32 part = 0; part < PARTS; part++) {
        const measure left = measure_of(left_type(), number_of(left_type(), packet.left, lane, part));
        sizes[part] = measure_of(right_type(), number_of(right_type(), packet.right, lane, part));
        errors[part] = measure_sub(left, sizes[part]);
        left_key = max(left_key, key_of(left));
        right_key = max(right_key, key_of(sizes[part]));
        gap.is_same &= (measure_bits(left) == measure_bits(sizes[part])) | ((key_of(left) | key_of(sizes[part])) == 0);
    }
    gap.is_finite = max(left_key, right_key) < MEASURE_INFINITY << 1;
    gap.are_both_nan = min(left_key, right_key) > MEASURE_INFINITY << 1;
#if PARTS == 2
    gap.error = modulus_of(errors);
    gap.size = wide_from_bits(min(wide_bits(modulus_of(sizes)), MEASURE_INFINITY - 1));
#elif STEP_MANTISSA_BITS == 0
    // Integers are subtracted before they are rounded.
    gap.error = wide_of_count(distance);
    gap.size = magnitude_of(sizes[0]);
#else
    gap.error = errors[0];
    gap.size = magnitude_of(sizes[0]);
#endif
    if (IS_SOFTWARE && !gap.is_finite) {
        gap.error = measure_from_bits(MEASURE_INFINITY);
    }
    return gap;
}

FUNCTION bool is_beyond(Terms terms, Gap gap) {
    const measure rtol = measure_from_bits((measure_word)terms.rtol), atol = measure_from_bits((measure_word)terms.atol);
    return magnitude_of(gap.error) > measure_add(atol, measure_mul(rtol, gap.size));
}

// Has its sign bit set if the relative error may be above `record`, which spares nearly every division.
FUNCTION measure_word challenge(Gap gap, measure record) {
#if IS_SOFTWARE
    return key_of(gap.error) != 0 && magnitude_of(gap.error) >= wide_mul(record, gap.size) ? MEASURE_SIGN : 0;
#else
    // With one rounding the sign is exact, even if the result underflows.
    return measure_bits(fma(record, gap.size, -magnitude_of(gap.error)));
#endif
}

FUNCTION measure relative_error(Gap gap) {
    const bool is_infinite = key_of(gap.size) == 0 || !is_finite(gap.error);
    return is_infinite ? measure_from_bits(MEASURE_INFINITY) : measure_div(magnitude_of(gap.error), gap.size);
}
