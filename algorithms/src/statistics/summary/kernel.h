// A thread for each segment's moments, and one for each of its quantiles. Each figure has a row of the output,
// in the order that `DescribeRequest` gives.

#define MOMENT_ROWS 6

FUNCTION void finish_moments(Partial own, u64 ddof, GLOBAL u64 *column, u32 segments) {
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
        column[row * segments] = wide_bits(rows[row]);
    }
}

FUNCTION wide interpolated(Method method, Position position, rank lower, rank upper) {
    const wide one_half = power_of_two(-1), fraction = wide_sub(position.point, wide_of_count(position.lower));
    const bool is_nearer_upper = order_of(fraction) + (position.upper % 2 == 0) > order_of(one_half);
    if (method == Method_Higher || (method == Method_Nearest && is_nearer_upper)) {
        return value_of_rank(upper);
    }
    if (method == Method_Lower || method == Method_Nearest || lower == upper) {
        return value_of_rank(lower);
    }
    return between(lower, upper, method == Method_Midpoint ? one_half : fraction);
}

KERNEL void summarize(PARAMETERS) {
    const u32 thread = group_id() * GROUP_SIZE + local_id();
    counts += counts_offset;
    figures += figures_offset;
    if (thread == 0) {
        counts[2 * segments] = len - bounds[segments];
    }
    for (u32 index = thread; index < segments * (1 + wanted); index += group_count() * GROUP_SIZE) {
        const u32 segment = index % segments, job = index / segments;
        const u64 start = bounds[segment], values = bounds[segment + 1] - start;
        Partial own = {0, 0, 0, {0, 0, 0, 0, 0, 0}};
        if (values > 0) {
            own = partials[first_span(segment, start)];
        }
        if (job == 0) {
            counts[segment] = own.count;
            counts[segments + segment] = values - own.count;
            finish_moments(own, ddof, figures + segment, segments);
        } else {
            const u64x2 ranks = neighbours[segment * wanted + job - 1];
            const wide value = interpolated(method, position_of(own.count, quantiles[job - 1]), (rank)ranks.x, (rank)ranks.y);
            figures[(MOMENT_ROWS + job - 1) * segments + segment] = own.count > 0 ? wide_bits(value) : DOUBLE_NAN;
        }
    }
}
