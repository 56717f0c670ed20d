// A thread for each segment's moments, and one for each of its quantiles. Each figure has a row of the output,
// in the order that `DescribeRequest` gives.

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
            u64 rows[MOMENT_ROWS];
            finish_moments(own, ddof, rows);
            UNROLL for (u32 row = 0; row < MOMENT_ROWS; row++) {
                figures[row * segments + segment] = rows[row];
            }
        } else {
            const u64x2 ranks = neighbours[segment * wanted + job - 1];
            const wide value = interpolated(method, position_of(own.count, quantiles[job - 1]), (rank)ranks.x, (rank)ranks.y);
            figures[(MOMENT_ROWS + job - 1) * segments + segment] = own.count > 0 ? wide_bits(value) : DOUBLE_NAN;
        }
    }
}
