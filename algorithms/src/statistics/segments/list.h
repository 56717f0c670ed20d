// Lists the start and length of each block of each segment, with empty blocks in the unused places, and
// lists the segments by length, in no order. The values of no segment get blocks too.
KERNEL void list_segments(PARAMETERS) {
    for (u32 segment = group_id() * GROUP_SIZE + local_id(); segment <= count; segment += group_count() * GROUP_SIZE) {
        const u64 start = bounds[segment], end = segment < count ? bounds[segment + 1] : len;
        for (u64 span = first_span(segment, start), from = start; span < first_span(segment + 1, end); span++, from += BLOCK) {
            spans[span] = make_u64x2(from, from < end ? min(end - from, (u64)BLOCK) : 0);
        }
        const LongSegment own = {segment, start, segment < count ? end - start : 0};
        if (own.len > BLOCK) {
            multi_block_list[global_atomic_add(&census->multi_block_segments, 1)] = segment;
        }
        if (own.len > longest_medium) {
            long_list[global_atomic_add(&census->long_segments, 1)] = own;
        } else if (own.len > longest_short) {
            medium_list[global_atomic_add(&census->medium_segments, 1)] = segment;
        }
    }
}
