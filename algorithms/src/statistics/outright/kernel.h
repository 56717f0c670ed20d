KERNEL void count_values(PARAMETERS) {
    LOCAL_POOL(u32, bins);
    Visitor visitor = {input + input_offset, bins + local_id() % COPIES, group_id() % PARTS * BINS};
    clear_local(bins, POOL_BYTES / 4);
    group_barrier();
    visit_share(&visitor, extent, group_id() / PARTS, group_count() / PARTS);
    group_barrier();
    for (u32 bin = local_id(); bin < BINS; bin += GROUP_SIZE) {
        u32 count = 0;
        for (u32 copy = 0; copy < COPIES; copy++) {
            count += bins[bin * COPIES + (copy + bin) % COPIES];
        }
        add_to_counter(counts + visitor.first + bin, count);
    }
}
