// Each group adds to the histogram, and leaves the rest of its findings for the host to combine.

typedef struct {
    u64 mismatches;
    u64 worst;
    u64 worst_index;
    u64 first_mismatch;
} Partial;

FUNCTION Partial combine(Partial a, Partial b) {
    a.mismatches += b.mismatches;
    a.first_mismatch = min(a.first_mismatch, b.first_mismatch);
    if (b.worst > a.worst || (b.worst == a.worst && b.worst_index < a.worst_index)) {
        a.worst = b.worst;
        a.worst_index = b.worst_index;
    }
    return a;
}

KERNEL void compare(Extent extent, GLOBAL const stored *RESTRICT left, GLOBAL const stored *RESTRICT right,
                    Terms terms, GLOBAL Counter *histogram) {
    LOCAL_ARRAY(u32, bins, BINS * COPIES);
    LOCAL_ARRAY(Partial, exchange, (GROUP_SIZE + 1) / 2);
    const u32 thread = local_id();
    clear_local(bins, BINS * COPIES);
    group_barrier();

    Visitor visitor = {open_pairs(left, right, terms), bins + thread % COPIES, 0, 0, NO_INDEX, NO_INDEX};
    scan(&visitor, extent);
    group_barrier();

    for (u32 bin = thread; bin < BINS; bin += GROUP_SIZE) {
        u32 count = 0;
        for (u32 copy = 0; copy < COPIES; copy++) {
            count += bins[bin * COPIES + (bin + copy) % COPIES];
        }
        add_to_counter(histogram + bin, count);
    }
    Partial own = {visitor.mismatches, visitor.worst, visitor.worst_index, visitor.first_mismatch};
    for (u32 reach = GROUP_SIZE / 2; reach > 0; reach /= 2) {
        if (thread >= reach && thread < 2 * reach) {
            exchange[thread - reach] = own;
        }
        group_barrier();
        if (thread < reach) {
            own = combine(own, exchange[thread]);
        }
        group_barrier();
    }
    if (thread == 0) {
        ((GLOBAL Partial *)(histogram + BINS))[group_id()] = own;
    }
}
