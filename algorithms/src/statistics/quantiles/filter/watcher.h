// Keeps the values inside any bracket, in no order, and counts those below each and those in `ties.h`'s table.
//
// A thread stacks what it keeps in a column of its own in local memory, which needs no atomics. `by_comparing.h` or
// `by_table.h` comes next, to say which values those are. Besides what `block.h` asks for, each defines these, which the
// whole group calls:
//
//   prepare_watcher(watcher)  once the brackets and ties are loaded
//   count_below(watcher)      after a block, to complete `below`

#define ROW_BYTES (GROUP_SIZE * ELEMENT_BYTES)

typedef struct {
    rank low[BRACKETS];
    rank width[BRACKETS];
    f32 below[BRACKETS]; // exact within a block, and it spares the busier integer unit
    LOCAL stored *stacks;
    u32 top; // in bytes from `stacks`
    GLOBAL Selection *selection;
    GLOBAL stored *kept;
    u64 capacity;
    LOCAL const rank *ties;
    LOCAL u32 *counts; // of each tie, and then any others that the watcher keeps
    LOCAL u8 *table;
    u32 multiplier;
    bool counts_ties;
} Watcher;

FUNCTION u32 stacked(const Watcher *watcher) {
    return watcher->top / ROW_BYTES;
}

FUNCTION stored stacked_in(const Watcher *watcher, u32 row) {
    return watcher->stacks[row * GROUP_SIZE + local_id()];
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

// Rare, except where the input is in order.
FUNCTION void empty_alone(Watcher *watcher) {
    const u32 count = stacked(watcher);
    const u64 first = reserve(watcher, count);
    for (u32 row = 0; row < count && first < watcher->capacity; row++) {
        watcher->kept[first + row] = stacked_in(watcher, row);
    }
    watcher->top %= ROW_BYTES;
}

FUNCTION void make_room(Watcher *watcher, u32 count) {
    if (stacked(watcher) > ROWS - count) {
        empty_alone(watcher);
    }
}

// Storing every value takes fewer instructions than choosing.
FUNCTION void stack(Watcher *watcher, rank bits, bool keeps) {
    *(LOCAL stored *)((LOCAL u8 *)watcher->stacks + watcher->top) = (stored)bits;
    if (keeps) {
        watcher->top += ROW_BYTES;
    }
}
