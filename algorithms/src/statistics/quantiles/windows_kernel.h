// With `sieved`, the input is what the sieve kept, and the extent only its capacity.
KERNEL void count_windows(Extent extent, u32 sieved, GLOBAL Search *search, GLOBAL const stored *RESTRICT input, u64 offset) {
    LOCAL_ARRAY(u32, bins, BINS);
    Visitor visitor = {input + offset, bins, {0}, {0}, {0}, search->window_count, search->bins_each};
    UNROLL for (u32 window = 0; window < TARGETS; window++) {
        visitor.low[window] = (rank)search->windows[window].low;
        visitor.width[window] = (rank)search->windows[window].width;
        visitor.shift[window] = search->shifts[window];
    }
    if (sieved) {
        extent.len = min(extent.len, (u64)search->kept);
        extent.tiles = extent.len / (LANES * DEPTH * GROUP_SIZE);
    }
    if (visitor.count == 0) {
        return;
    }
    clear_local(bins, BINS);
    group_barrier();
    scan(&visitor, extent);
    group_barrier();
    for (u32 bin = local_id(); bin < BINS; bin += GROUP_SIZE) {
        add_to_counter(search->bins + bin, bins[bin]);
    }
}
