// Each long segment gets one group, and the others in proportion to its length.
KERNEL void count_segment_bins(PARAMETERS) {
    LOCAL_ARRAY(u32, bins, BINS);
    const u32 count = census->long_segments;
    u64 total = 0;
    for (u32 slot = 0; slot < count; slot++) {
        total += segments[slot].len;
    }
    u32 slot = 0, group = group_id(), groups = 0;
    for (; slot < count; slot++, group -= groups) {
        groups = 1 + (u32)((group_count() - count) * segments[slot].len / total);
        if (group < groups) {
            break;
        }
    }
    if (slot == count) {
        return;
    }
    const u64 start = segments[slot].start;
    extent.len = segments[slot].len;
    extent.head = min((0 - start) % LANES, extent.len);
    extent.tiles = (extent.len - extent.head) / (LANES * DEPTH * GROUP_SIZE);
    count_share(selections + slot, input + start, extent, group, groups, bins);
}
