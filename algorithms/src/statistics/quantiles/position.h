// The host's `QuantilePosition`: the point (count − 1)·quantile among sorted values.

typedef struct {
    wide point;
    u64 lower;
    u64 upper; // the same, or the next
} Position;

// The whole part of a double's magnitude times 2^scale, which is below 2^64.
FUNCTION u64 whole_part(u64 bits, u32 scale) {
    const u32 exponent = ((u32)(bits >> 52) & 0x7ff) + scale;
    return exponent < 1023 ? 0 : (bits << 11 | (u64)1 << 63) >> ((1023 + 63 - exponent) & 63);
}

FUNCTION Position position_of(u64 count, u64 quantile_bits) {
    const u64 last = count - (count > 0);
    const wide point = wide_mul(wide_of_count(last), wide_from_bits(quantile_bits));
    const u64 bits = wide_bits(point), lower = whole_part(bits, 0);
    // Below 1 the quantile tells, since its product may have been flushed to zero.
    const bool is_whole = lower == 0 ? quantile_bits << 1 == 0 : bits << ((12 + (bits >> 52) - 1023) & 63) == 0;
    const Position position = {point, lower, min(lower + !is_whole, last)};
    return position;
}
