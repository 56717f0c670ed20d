// Keeps the values inside any bracket, in no order, and counts those below each. Where ties are counted, a bracket's
// ends are outside it, and its lower end is below it.
//
// A thread stacks what it keeps in a column of its own in local memory, which needs no atomics.

#define WATCHES 1
#define ROW_BYTES (GROUP_SIZE * (u32)sizeof(rank))

// The slots of `ties.h`. Other values have a spare count, which takes less time than a branch.
typedef struct {
    rank patterns[TIE_SLOTS];
    u32 counts[TIE_SLOTS + 1];
} Ties;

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
} Watcher;

FUNCTION u32 stacked(const Watcher *watcher) {
    return watcher->top / ROW_BYTES;
}

// Returns a stacked value, and counts it for the brackets that it is below. None is below the first.
FUNCTION stored unstack(Watcher *watcher, u32 row) {
    const rank bits = watcher->stacks[row * GROUP_SIZE + local_id()];
    UNROLL for (u32 bracket = 1; bracket < BRACKETS; bracket++) {
        const key own = key_of(bits), low = watcher->ends[2 * bracket];
        if ((own < low) | ((watcher->multiplier != 0) & (own == low))) {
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

FUNCTION bool precedes(key own, key end, bool or_equals) {
    return or_equals ? own <= end : own < end;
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

FUNCTION u32 slot_for(const Watcher *watcher, rank bits) {
    const u32 slot = tie_slot(bits, watcher->multiplier);
    return watcher->ties->patterns[slot] == bits ? slot : TIE_SLOTS;
}

// It does not branch, or compilers would run out of registers.
FUNCTION void stack_if_inside(Watcher *watcher, rank bits, bool counts_ties) {
    // Storing every value takes fewer instructions than choosing.
    *(LOCAL rank *)((LOCAL u8 *)watcher->stacks + watcher->top) = bits;
    if (compare_with_brackets(watcher, key_of(bits), counts_ties)) {
        watcher->top += ROW_BYTES;
    }
}

FUNCTION void watch_value(Watcher *watcher, rank bits) {
    if (watcher->multiplier != 0) {
        local_atomic_add(watcher->ties->counts + slot_for(watcher, bits), 1);
    }
    stack_if_inside(watcher, bits, watcher->multiplier != 0);
    make_room(watcher);
}

FUNCTION void watch_column(Watcher *watcher, const rank *bits) {
    if (watcher->multiplier == 0) {
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            stack_if_inside(watcher, bits[step], false);
        }
    } else {
        // No compiler moves a load from local memory past a store to it, so these all come first.
        u32 slots[DEPTH];
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            slots[step] = slot_for(watcher, bits[step]);
        }
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            local_atomic_add(watcher->ties->counts + slots[step], 1);
            stack_if_inside(watcher, bits[step], true);
        }
    }
    make_room(watcher);
}
