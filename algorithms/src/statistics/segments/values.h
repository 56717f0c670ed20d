// The reads of one segment's values, from global memory or from their copies in local memory.
//
// Target t's range of ranks starts at `low[t]`, and ends `width[t]` above that.

// The values that can still matter.
typedef struct {
    GLOBAL const stored *all;
    LOCAL rank *copies;
    u32 len;
    bool are_copied;
} Values;

// Repeats the first value as padding.
FUNCTION void load_ranks(rank *ranks, Values values, u32 first) {
    if (values.are_copied) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            ranks[step] = values.copies[first + step * GROUP_SIZE < values.len ? first + step * GROUP_SIZE : 0];
        }
    } else {
        load_column(ranks, values.all, first, GROUP_SIZE, values.len, values.all[0]);
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            ranks[step] = rank_of(ranks[step]);
        }
    }
}

// Each of the first `targets` has `1 << bits` bins of `1 << shift` ranks. Callers pass it as a constant.
FUNCTION void count_values(Values values, const rank *low, const rank *width, u32 targets, LOCAL u32 *bins, u32 bits, u32 shift) {
    for (u32 first = local_id(); first < values.len; first += DEPTH * GROUP_SIZE) {
        rank ranks[DEPTH];
        load_ranks(ranks, values, first);
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            // Targets with one range share the first's bins, so a value is counted at most once.
            u32 owner = TARGETS;
            rank offset = 0;
            UNROLL for (u32 back = 1; back <= TARGETS; back++) {
                const u32 target = TARGETS - back;
                const bool inside = target < targets && ranks[step] - low[target] <= width[target];
                owner = inside ? target : owner;
                offset = inside ? ranks[step] - low[target] : offset;
            }
            if (owner < TARGETS && first + step * GROUP_SIZE < values.len) {
                local_atomic_add(bins + (owner << bits) + (u32)(offset >> shift), 1);
            }
        }
    }
}

// Copies the values inside any range, in no order, and counts them in `*copied`.
FUNCTION void copy_values(Values values, const rank *low, const rank *width, LOCAL u32 *copied) {
    for (u32 first = local_id(); first < values.len; first += DEPTH * GROUP_SIZE) {
        rank ranks[DEPTH];
        load_ranks(ranks, values, first);
        u32 wanted = 0;
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            bool inside = false;
            UNROLL for (u32 target = 0; target < TARGETS; target++) {
                inside |= ranks[step] - low[target] <= width[target];
            }
            wanted |= inside && first + step * GROUP_SIZE < values.len ? 1u << step : 0;
        }
        if (wanted != 0) {
            u32 next = local_atomic_add(copied, count_ones_u32(wanted));
            UNROLL for (u32 step = 0; step < DEPTH; step++) {
                if (wanted >> step & 1) {
                    values.copies[next++] = ranks[step];
                }
            }
        }
    }
}
