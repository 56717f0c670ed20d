// The bits of the minimum, maximum, sum, mean, variance and deviation, as the host's `Moments` gives them.

#define MOMENT_ROWS 6

FUNCTION void finish_moments(Partial own, u64 ddof, u64 *figures) {
    const wide nan = wide_from_bits(DOUBLE_NAN), zero = wide_from_bits(0);
    const rank low = (rank)own.low, high = (rank)own.high;
    wide least = nan, greatest = nan, sum = zero, mean = nan, variance = nan, deviation = nan;
    if (own.count > 0) {
        least = value_of_rank(low);
        greatest = value_of_rank(high);
        sum = mean = infinite_total(low, high);
    }
    if (own.count > 0 && !has_infinity(low, high)) {
        const wide total = scaled_sum(own);
        sum = unscaled(total, own);
        mean = unsigned_zero(lesser(greater(unscaled(wide_div(total, wide_of_count(own.count)), own), least), greatest));
        if (own.count > ddof) {
            const wide scaled = wide_div(low == high ? zero : greater(zero, scaled_spread(own)), wide_of_count(own.count - ddof));
            variance = unscaled(unscaled(scaled, own), own);
            // A population's is at most its greatest magnitude, so rounding must not overflow it.
            deviation = lesser(unscaled(square_root(scaled), own), wide_from_bits(DOUBLE_INFINITY - (ddof == 0)));
        }
    }
    const wide rows[MOMENT_ROWS] = {least, greatest, sum, mean, variance, deviation};
    UNROLL for (u32 row = 0; row < MOMENT_ROWS; row++) {
        figures[row] = wide_bits(rows[row]);
    }
}
