// Compares each value with the brackets' ends.

FUNCTION void prepare_watcher(Watcher *watcher) {}
FUNCTION void count_below(Watcher *watcher) {}

// Compiles `work` twice, so that data with no ties pays nothing for them.
#define WATCHED_BY(watcher, work)         \
    if ((watcher)->multiplier == 0) {     \
        (watcher)->counts_ties = false;   \
        work;                             \
    } else {                              \
        (watcher)->counts_ties = true;    \
        work;                             \
    }

// It has no branch, since compilers move a column's sums past one, and then run out of registers.
FUNCTION void watch(Watcher *watcher, rank bits, rank position, bool is_new) {
    bool is_inside = false;
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        if (is_new & (position < watcher->low[bracket])) {
            watcher->below[bracket] += 1.0f;
        }
        is_inside |= position - watcher->low[bracket] <= watcher->width[bracket];
    }
    if (watcher->counts_ties) {
        const u32 slot = tie_slot(position, watcher->multiplier);
        const bool is_tie = is_new & (watcher->ties[slot] == position);
        // A spare count takes less time than a branch.
        local_atomic_add(watcher->counts + (is_tie ? slot : TIE_SLOTS), 1);
        is_inside &= !is_tie;
    }
    stack(watcher, bits, is_new & is_inside);
}
