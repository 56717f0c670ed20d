// A thread for each quantile of each segment. The NaNs sort last, past every position.
KERNEL void pick_sorted(PARAMETERS) {
    for (u32 index = group_id() * GROUP_SIZE + local_id(); index < segments * wanted; index += group_count() * GROUP_SIZE) {
        const u32 segment = index / wanted;
        const u64 start = bounds[segment], count = start < bounds[segment + 1] ? partials[first_span(segment, start)].count : 0;
        const Position position = position_of(count, quantiles[index % wanted]);
        GLOBAL const stored *own = sorted + sorted_offset + start;
        neighbours[index] = count == 0 ? make_u64x2(0, 0) : make_u64x2(rank_of(own[position.lower]), rank_of(own[position.upper]));
    }
}
