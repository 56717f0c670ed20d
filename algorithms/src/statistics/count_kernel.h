#define USED_BINS (FIRST_DIGIT ? BINS : TARGETS * BINS)

KERNEL void count_digits(GLOBAL Selection *selection, Digit digit, Extent extent, GLOBAL const stored *RESTRICT input,
                         u64 offset) {
    LOCAL_POOL(u32, bins);
    for (u32 bin = local_id(); bin < USED_BINS; bin += GROUP_SIZE) {
        bins[bin] = 0;
    }
    Visitor visitor = {input + offset, bins, digit, {0, 0, 0}};
    UNROLL for (u32 target = 0; target < TARGETS; target++) {
        visitor.known[target] = (rank)selection->targets[target].known;
    }
    group_barrier();

    scan(&visitor, extent);
    group_barrier();

    for (u32 bin = local_id(); bin < USED_BINS; bin += GROUP_SIZE) {
        const u32 count = bins[bin];
        if (count != 0 && global_atomic_add(&selection->bins[bin].low, count) > ~count) {
            global_atomic_add(&selection->bins[bin].high, 1);
        }
    }
}
