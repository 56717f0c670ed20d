// The moments, and in the same read the values near each quantile.

typedef struct {
    u32 below[BRACKETS];
    u32 counts[COUNTS];
    u32 stacked;
    u32 sent;
    u32 first;
} Totals;

// Sends on the group's counts, and its stacks as one run. The whole group must call it.
FUNCTION void empty_together(Watcher *watcher, LOCAL Totals *totals) {
    complete_below(watcher);
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        local_atomic_add(totals->below + bracket, (u32)watcher->below[bracket]);
        watcher->below[bracket] = 0;
    }
    local_atomic_add(&totals->stacked, stacked(watcher));
    group_barrier();
    for (u32 slot = local_id(); slot < TIE_SLOTS; slot += GROUP_SIZE) {
        add_to_counter(watcher->selection->tie_counts + slot, totals->counts[slot]);
    }
    if (local_id() == 0) {
        totals->first = (u32)reserve(watcher, totals->stacked);
        UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
            add_to_counter(watcher->selection->below + bracket, totals->below[bracket]);
        }
    }
    group_barrier();
    const u32 first = totals->first;
    for (u32 row = 0; row < stacked(watcher) && first < watcher->capacity; row++) {
        watcher->kept[first + local_atomic_add(&totals->sent, 1)] = stacked_in(watcher, row);
    }
    watcher->top %= ROW_BYTES;
    group_barrier();
}

KERNEL void moments_and_filter(PARAMETERS) {
    LOCAL_POOL(stored, stacks);
    LOCAL_ARRAY(Sums, lanes, LANES / 2);
    LOCAL_ARRAY(Totals, totals, 1);
    LOCAL_ARRAY(rank, ties, TIE_SLOTS);
    LOCAL_ARRAY(u8, table, TABLE_BYTES);
    Watcher watcher = {{0}, {0}, {0}, stacks, local_id() * ELEMENT_BYTES, selection, kept, capacity,
                       ties, totals->counts, table, selection->multiplier, false};
    for (u32 slot = local_id(); slot < TIE_SLOTS && watcher.multiplier != 0; slot += GROUP_SIZE) {
        ties[slot] = (rank)selection->ties[slot];
    }
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        // Crowded brackets are given up, and then nothing lies inside them.
        const Range range = selection->brackets[bracket];
        watcher.low[bracket] = selection->is_crowded ? NO_RANK : (rank)range.low;
        watcher.width[bracket] = selection->is_crowded ? 0 : (rank)range.width;
    }
    if (!task.merges && watcher.multiplier != 0) {
        prepare_for_ties(&watcher);
    }
    for (u64 block = group_id(); block < task.blocks; block += group_count()) {
        clear_local((LOCAL u32 *)totals, sizeof(Totals) / 4);
        group_barrier();
        sum_block(task, block, input + input_offset, spans, partials, results, lanes, &watcher);
        empty_together(&watcher, totals);
    }
}
