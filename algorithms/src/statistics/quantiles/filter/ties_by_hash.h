// Finds ties by the hash of `ties.h`, beside the comparisons.

FUNCTION void prepare_for_ties(Watcher *watcher) {}
FUNCTION void complete_below(Watcher *watcher) {}

FUNCTION bool count_tie_or_compare(Watcher *watcher, rank bits, rank position, bool is_new) {
    const bool is_inside = compare_with_brackets(watcher, position, is_new);
    const u32 slot = tie_slot(position, watcher->multiplier);
    const bool is_tie = is_new & (watcher->ties[slot] == position);
    // A spare count takes less time than a branch.
    local_atomic_add(watcher->counts + (is_tie ? slot : TIE_SLOTS), 1);
    return is_inside & !is_tie;
}
