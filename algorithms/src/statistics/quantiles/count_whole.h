// Adds the values that the filter has counted instead of keeping.
FUNCTION void count_ties(GLOBAL Selection *selection) {
    for (u32 job = local_id(); job < TIE_SLOTS * selection->window_count; job += GROUP_SIZE) {
        const u32 window = job / TIE_SLOTS;
        const u64 offset = selection->ties[job % TIE_SLOTS] - selection->windows[window].low;
        if (offset <= selection->windows[window].width) {
            GLOBAL Counter *bin = selection->bins + window * selection->bins_each + (offset >> selection->shifts[window]);
            add_to_counter(bin, selection->tie_counts[job % TIE_SLOTS].low);
            global_atomic_add(&bin->high, selection->tie_counts[job % TIE_SLOTS].high);
        }
    }
}

KERNEL void count_bins(PARAMETERS) {
    LOCAL_ARRAY(u32, bins, BINS);
    if (is_filtered) {
        extent.len = min(extent.len, (u64)selection->kept);
        extent.tiles = extent.len / (LANES * DEPTH * GROUP_SIZE);
        if (group_id() == 0 && selection->multiplier != 0) {
            count_ties(selection);
        }
    }
    count_share(selection, input + input_offset, extent, group_id(), group_count(), bins);
}
