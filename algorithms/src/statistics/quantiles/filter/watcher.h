// Keeps the values inside any bracket, in no order, and counts those below each and those in `ties.h`'s table.
//
// A thread stacks what it keeps in a column of its own in local memory, which needs no atomics.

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

// Whether a value is inside a bracket, by comparing. Nothing here branches, since compilers move a column's sums past a
// branch, and then run out of registers.
FUNCTION bool compare_with_brackets(Watcher *watcher, rank position, bool is_new) {
    bool is_inside = false;
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        if (is_new & (position < watcher->low[bracket])) {
            watcher->below[bracket] += 1.0f;
        }
        is_inside |= position - watcher->low[bracket] <= watcher->width[bracket];
    }
    return is_new & is_inside;
}

// `ties_by_hash.h` or `ties_by_table.h` defines these. The whole group calls the first once the brackets and ties are
// loaded, and the second after a block. The third does the comparison's job too.
FUNCTION void prepare_for_ties(Watcher *watcher);
FUNCTION void complete_below(Watcher *watcher);
FUNCTION bool count_tie_or_compare(Watcher *watcher, rank bits, rank position, bool is_new);

// Compiles `work` twice, so that data with no ties pays nothing for them.
#define WATCHED_BY(watcher, work)         \
    if ((watcher)->multiplier == 0) {     \
        (watcher)->counts_ties = false;   \
        work;                             \
    } else {                              \
        (watcher)->counts_ties = true;    \
        work;                             \
    }

FUNCTION void watch(Watcher *watcher, rank bits, rank position, bool is_new) {
    const bool keeps = watcher->counts_ties ? count_tie_or_compare(watcher, bits, position, is_new) : compare_with_brackets(watcher, position, is_new);
    // Storing every value takes fewer instructions than choosing.
    *(LOCAL stored *)((LOCAL u8 *)watcher->stacks + watcher->top) = (stored)bits;
    if (keeps) {
        watcher->top += ROW_BYTES;
    }
}
