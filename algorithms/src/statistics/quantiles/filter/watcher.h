// Keeps the values inside any bracket, in no order, and counts those below each. Where ties are counted, a bracket's
// ends are outside it, and its lower end is below it.
//
// A thread stacks what it keeps in a column of its own in local memory, which needs no atomics.

#define ROW_BYTES (GROUP_SIZE * (u32)sizeof(rank))

typedef struct {
    key ends[TARGETS];
    f32 below[BRACKETS]; // exact within a block, and it spares the busier integer unit
    LOCAL rank *stacks;
    u32 top; // in bytes from `stacks`
    GLOBAL Selection *selection;
    GLOBAL stored *kept;
    u64 capacity;
    LOCAL Ties *ties;
    u32 multiplier;
    bool is_block_whole;
} Watcher;

FUNCTION u32 stacked(const Watcher *watcher) {
    return watcher->top / ROW_BYTES;
}

// Returns a stacked value, and counts it for the brackets that it is below. None is below the first.
FUNCTION stored unstack(Watcher *watcher, u32 row) {
    const rank bits = watcher->stacks[row * GROUP_SIZE + local_id()];
    UNROLL for (u32 bracket = 1; bracket < BRACKETS; bracket++) {
        if (precedes(key_of(bits), watcher->ends[2 * bracket], watcher->multiplier != 0)) {
            watcher->below[bracket] += 1.0f;
        }
    }
    return (stored)bits;
}

// Where `count` values go among those kept, or the capacity if they do not fit.
FUNCTION u64 reserve(Watcher *watcher, u32 count) {
    const u64 first = global_atomic_add(&watcher->selection->kept, count);
    if (first + count <= watcher->capacity) {
        return first;
    }
    global_atomic_compare_swap(&watcher->selection->overflows, 0, 1);
    return watcher->capacity;
}

// Makes room for another column. That is rarely needed, except where the input is in order.
FUNCTION void make_room(Watcher *watcher) {
    if (stacked(watcher) > ROWS - DEPTH) {
        const u64 first = reserve(watcher, stacked(watcher));
        for (u32 row = 0; row < stacked(watcher) && first < watcher->capacity; row++) {
            watcher->kept[first + row] = unstack(watcher, row);
        }
        watcher->top %= ROW_BYTES;
    }
}

// Whether a value is inside a bracket. As they are in order, each comparison can take in the last one's result at no cost.
FUNCTION bool compare_with_brackets(Watcher *watcher, key own, bool counts_ties) {
    bool is_inside = false;
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        const bool is_below = !is_inside & precedes(own, watcher->ends[2 * bracket], counts_ties);
        if (is_below) {
            watcher->below[bracket] += 1.0f;
        }
        is_inside = !is_below & precedes(own, watcher->ends[2 * bracket + 1], !counts_ties);
    }
    return is_inside;
}

// Watches `count` values, up to DEPTH. Nothing here branches, or compilers would run out of registers.
FUNCTION void watch(Watcher *watcher, const rank *bits, const key *keys, u32 count, bool counts_ties) {
    // No compiler moves a load from local memory past a store to it, so these all come first.
    u32 offsets[DEPTH];
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        offsets[step] = counts_ties && step < count ? offset_of_count(watcher->ties, bits[step], watcher->multiplier) : 0;
    }
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        if (step < count) {
            if (counts_ties) {
                local_atomic_add((LOCAL u32 *)((LOCAL u8 *)watcher->ties->counts + offsets[step]), 1);
            }
            // Storing every value takes fewer instructions than choosing.
            *(LOCAL rank *)((LOCAL u8 *)watcher->stacks + watcher->top) = bits[step];
            if (counts_ties && FIRST_INSIDE != 0 ? offsets[step] >= 4 * FIRST_INSIDE : compare_with_brackets(watcher, keys[step], counts_ties)) {
                watcher->top += ROW_BYTES;
            }
        }
    }
}

FUNCTION void watch_column(Watcher *watcher, const rank *bits, const key *keys, bool is_new) {
    if (is_new && watcher->is_block_whole) {
        // It is compiled twice, so that data with no ties pays nothing for them.
        if (watcher->multiplier == 0) {
            watch(watcher, bits, keys, DEPTH, false);
        } else {
            watch(watcher, bits, keys, DEPTH, true);
        }
        make_room(watcher);
    }
}
