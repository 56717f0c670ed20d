KERNEL void count_bins(PARAMETERS) {
    LOCAL_ARRAY(u32, bins, BINS);
    if (is_filtered) {
        extent.len = min(extent.len, (u64)selection->kept);
        extent.tiles = extent.len / (LANES * DEPTH * GROUP_SIZE);
    }
    count_share(selection, input + input_offset, extent, group_id(), group_count(), bins);
}
