// Lists the start and length of each block of each group, with empty blocks in the unused places.
KERNEL void list_spans(u32 groups, u64 len, GLOBAL const u64 *RESTRICT bounds, GLOBAL u64x2 *spans) {
    for (u32 group = group_id() * GROUP_SIZE + local_id(); group <= groups; group += group_count() * GROUP_SIZE) {
        const u64 start = bounds[group], end = group < groups ? bounds[group + 1] : len;
        for (u64 span = first_span(group, start), from = start; span < first_span(group + 1, end); span++, from += BLOCK) {
            spans[span] = make_u64x2(from, from < end ? min(end - from, (u64)BLOCK) : 0);
        }
    }
}
