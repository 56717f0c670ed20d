// Writes where each group starts among the sorted ids, then where the last ends, and lists their blocks.

// Ids of no group come last in any order, and are all past `id`.
FUNCTION u64 first_not_below(u32 id, GLOBAL const u32 *ids, u64 low, u64 high) {
    while (low < high) {
        const u64 middle = low + (high - low) / 2;
        if (ids[middle] < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

KERNEL void group_bounds(u32 groups, u64 len, GLOBAL const u32 *RESTRICT ids, GLOBAL u64 *bounds, GLOBAL u64x2 *spans) {
    for (u32 group = group_id() * GROUP_SIZE + local_id(); group <= groups; group += group_count() * GROUP_SIZE) {
        const u64 start = first_not_below(group, ids, 0, len);
        const u64 end = group < groups ? first_not_below(group + 1, ids, start, len) : len;
        bounds[group] = start;
        for (u64 span = first_span(group, start), from = start; span < first_span(group + 1, end); span++, from += BLOCK) {
            spans[span] = make_u64x2(from, from < end ? min(end - from, (u64)BLOCK) : 0);
        }
    }
}
