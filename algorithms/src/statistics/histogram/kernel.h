KERNEL void histogram(PARAMETERS) {
#if IN_LOCAL_MEMORY
    LOCAL_POOL(rank, table);
    LOCAL u32 *bins = (LOCAL u32 *)(table + scale.thresholds);
    for (u32 index = local_id(); index < scale.thresholds; index += GROUP_SIZE) {
        table[index] = thresholds[index];
    }
    clear_local(bins, scale.thresholds + 1);
    group_barrier();
    Visitor visitor = {input + input_offset, table, bins, scale, 0, 0};
#else
    Visitor visitor = {input + input_offset, thresholds, counters, scale, 0, 0};
#endif
    visit_all(&visitor, extent);
    add_to_bin(visitor.bins + visitor.run_bin, visitor.run_len);
#if IN_LOCAL_MEMORY
    group_barrier();
    for (u32 bin = local_id(); bin <= scale.thresholds; bin += GROUP_SIZE) {
        add_to_counter(counters + bin, bins[bin]);
    }
#endif
}
