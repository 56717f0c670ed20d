KERNEL void count_windows(Windows windows, Extent extent, GLOBAL Counter *counters, GLOBAL const stored *RESTRICT input,
                          u64 offset) {
    LOCAL_ARRAY(u32, bins, BINS);
    clear_local(bins, BINS);
    group_barrier();
    Visitor visitor = {input + offset, bins, windows};
    scan(&visitor, extent);
    group_barrier();
    for (u32 bin = local_id(); bin < BINS; bin += GROUP_SIZE) {
        add_to_counter(counters + bin, bins[bin]);
    }
}
