// A group puts a short segment in order by counting, for each value, those that come before it.
KERNEL void select_in_short_segments(PARAMETERS) {
    LOCAL_ARRAY(rank, ranks, LONGEST);
    LOCAL_ARRAY(rank, sorted, LONGEST);
    for (u32 segment = group_id(); segment < segments; segment += group_count()) {
        const u64 start = bounds[segment], whole_len = bounds[segment + 1] - start;
        const u32 len = whole_len <= LONGEST ? (u32)whole_len : 0;
        for (u32 index = local_id(); index < len; index += GROUP_SIZE) {
            ranks[index] = rank_of(input[input_offset + start + index]);
        }
        const u64 count = len > 0 ? partials[first_span(segment, start)].count : 0;
        group_barrier();
        for (u32 index = local_id(); index < len; index += GROUP_SIZE) {
            const rank own = ranks[index];
            u32 place = 0;
            for (u32 other = 0; other < len; other++) {
                place += (ranks[other] < own) | ((ranks[other] == own) & (other < index));
            }
            sorted[place] = own;
        }
        group_barrier();
        for (u32 quantile = local_id(); quantile < wanted && whole_len <= LONGEST; quantile += GROUP_SIZE) {
            const Position position = position_of(count, quantiles[quantile]);
            neighbours[segment * wanted + quantile] =
                count == 0 ? make_u64x2(0, 0) : make_u64x2(sorted[position.lower], sorted[position.upper]);
        }
    }
}
