// A group merges a segment's blocks into its first, neighbours in pairs, as `Moments::merge_tree` does.
KERNEL void merge_blocks(PARAMETERS) {
    const u32 count = census->multi_block_segments;
    for (u32 entry = group_id(); entry < count; entry += group_count()) {
        const u32 segment = list[entry];
        const u64 start = bounds[segment], blocks = (bounds[segment + 1] - start + BLOCK - 1) / BLOCK;
        GLOBAL Partial *own = partials + first_span(segment, start);
        for (u64 reach = 1; reach < blocks; reach *= 2) {
            for (u64 block = 2 * reach * local_id(); block + reach < blocks; block += 2 * reach * GROUP_SIZE) {
                own[block] = packed(merged(unpacked(own[block]), unpacked(own[block + reach])));
            }
            group_barrier();
        }
    }
}
