// A thread for each quantile of each row, whose neighbours have been selected.
KERNEL void interpolate_rows(PARAMETERS) {
    for (u32 job = group_id() * GROUP_SIZE + local_id(); job < rows * wanted; job += group_count() * GROUP_SIZE) {
        const u64 row = job / wanted, count = partials[first_span(row, row * len)].count;
        const u64x2 ranks = neighbours[job];
        const wide value = interpolated(method, position_of(count, quantiles[job % wanted]), (rank)ranks.x, (rank)ranks.y);
        output[output_offset + job] = count > 0 ? wide_bits(value) : DOUBLE_NAN;
    }
}
