// Runs as one group. Each thread owns a run of every target's bins, and leaves them cleared.
// A digit of no bits only clears, which readies the scratch memory for the first count.

#define OWNED_BINS (BINS / GROUP_SIZE)

FUNCTION u64 counted(Counter counter) {
    return (u64)counter.high << 32 | counter.low;
}

KERNEL void choose_digits(GLOBAL Selection *selection, Digit digit) {
    LOCAL_ARRAY(u64, run_totals, TARGETS * GROUP_SIZE);
    LOCAL_ARRAY(Target, targets, TARGETS);
    LOCAL_ARRAY(Target, chosen, TARGETS);
    const u32 thread = local_id(), first_bin = thread * OWNED_BINS;
    const bool clearing = digit.bits == 0;

    UNROLL for (u32 target = 0; target < TARGETS; target++) {
        u64 total = 0;
        for (u32 bin = 0; bin < OWNED_BINS && !clearing; bin++) {
            total += counted(selection->bins[target * BINS + first_bin + bin]);
        }
        run_totals[target * GROUP_SIZE + thread] = total;
        if (thread == 0) {
            const Target none = {0, 0, 0};
            targets[target] = clearing ? none : selection->targets[target];
            chosen[target] = none;
        }
    }
    group_barrier();

    UNROLL for (u32 target = 0; target < TARGETS; target++) {
        const u64 known = targets[target].known;
        const u32 owner = known == targets[0].known ? 0 : known == targets[1].known ? 1 : 2;
        u64 passed = 0, total = 0;
        for (u32 other = 0; other < GROUP_SIZE; other++) {
            passed = other == thread ? total : passed;
            total += run_totals[owner * GROUP_SIZE + other];
        }
        if (is_first(digit) && thread == 0) {
            selection->count = total;
        }
        const u64 before = is_first(digit) ? (total - 1) * (target + 1) / 4 : targets[target].before;
        // The subtraction wraps for a run that starts after the target.
        if (before - passed < run_totals[owner * GROUP_SIZE + thread]) {
            for (u32 bin = first_bin; bin < first_bin + OWNED_BINS; bin++) {
                const u64 among = counted(selection->bins[owner * BINS + bin]);
                if (before - passed < among) {
                    const Target narrowed = {known << digit.bits | bin, before - passed, among};
                    chosen[target] = narrowed;
                }
                passed += among;
            }
        }
    }
    group_barrier();

    UNROLL for (u32 target = 0; target < TARGETS; target++) {
        const Counter zero = {0, 0};
        for (u32 bin = 0; bin < OWNED_BINS; bin++) {
            selection->bins[target * BINS + first_bin + bin] = zero;
        }
        if (thread == 0) {
            selection->targets[target] = chosen[target];
        }
    }
}
