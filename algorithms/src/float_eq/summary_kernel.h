// Each group adds to the histogram, and leaves the rest of its findings for the host to combine.

FUNCTION Findings combine(Findings a, Findings b) {
    a.mismatches += b.mismatches;
    a.first_mismatch = min(a.first_mismatch, b.first_mismatch);
    if (b.worst > a.worst || (b.worst == a.worst && b.worst_index < a.worst_index)) {
        a.worst = b.worst;
        a.worst_index = b.worst_index;
    }
    return a;
}

KERNEL void compare(PARAMETERS) {
    LOCAL_ARRAY(u32, bins, BINS * COPIES);
    LOCAL_ARRAY(Findings, exchange, (GROUP_SIZE + 1) / 2);
    const u32 thread = local_id();
    clear_local(bins, BINS * COPIES);
    group_barrier();

    Visitor visitor = {PAIRS, bins + thread % COPIES, 0, 0, NO_INDEX, NO_INDEX};
    visit_all(&visitor, extent);
    group_barrier();

    for (u32 bin = thread; bin < BINS; bin += GROUP_SIZE) {
        u32 count = 0;
        for (u32 copy = 0; copy < COPIES; copy++) {
            count += bins[bin * COPIES + (bin + copy) % COPIES];
        }
        add_to_counter(histogram + bin, count);
    }
    Findings own = {visitor.mismatches, visitor.worst, visitor.worst_index, visitor.first_mismatch};
    TEAM_REDUCE(Findings, own, thread, GROUP_SIZE, exchange, combine(own, other))
    if (thread == 0) {
        findings[findings_offset + group_id()] = own;
    }
}
