// The moments, and in the same read the values near each quantile.

typedef struct {
    u32 below[BRACKETS];
    u32 stacked;
    u32 sent;
    u32 first;
} Totals;

FUNCTION void load_ties(LOCAL Ties *ties, GLOBAL const Selection *selection) {
    for (u32 slot = local_id(); slot < TIE_SLOTS; slot += GROUP_SIZE) {
        // A slot that is not used has the pattern of another.
        rank held = SIGN_BIT;
        UNROLL for (u32 place = 0; place < TARGETS; place++) {
            const rank pattern = bits_of_rank((rank)selection->ends[place]);
            held = tie_slot(pattern, selection->multiplier) == slot ? pattern : held;
        }
        ties->patterns[slot] = held;
    }
}

FUNCTION void send_ties(LOCAL const Ties *ties, GLOBAL Selection *selection) {
    for (u32 job = local_id(); job < TIE_SLOTS * TARGETS; job += GROUP_SIZE) {
        if (rank_of(ties->patterns[job % TIE_SLOTS]) == selection->ends[job / TIE_SLOTS]) {
            add_to_counter(selection->tied + job / TIE_SLOTS, ties->counts[job % TIE_SLOTS]);
        }
    }
}

// Sends on the group's stacks as one run, and its counts. The whole group must call it.
FUNCTION void empty_together(Watcher *watcher, LOCAL Totals *totals) {
    local_atomic_add(&totals->stacked, stacked(watcher));
    group_barrier();
    if (local_id() == GROUP_SIZE - 1) {
        totals->first = (u32)reserve(watcher, totals->stacked);
    }
    if (watcher->multiplier != 0) {
        send_ties(watcher->ties, watcher->selection);
    }
    group_barrier();
    const u32 first = totals->first;
    for (u32 row = 0; row < stacked(watcher) && first < watcher->capacity; row++) {
        watcher->kept[first + local_atomic_add(&totals->sent, 1)] = unstack(watcher, row);
    }
    watcher->top %= ROW_BYTES;
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        local_atomic_add(totals->below + bracket, (u32)watcher->below[bracket]);
        watcher->below[bracket] = 0;
    }
    group_barrier();
    for (u32 bracket = local_id(); bracket < BRACKETS; bracket += GROUP_SIZE) {
        add_to_counter(watcher->selection->below + bracket, totals->below[bracket]);
    }
    group_barrier();
}

KERNEL void moments_and_filter(PARAMETERS) {
    LOCAL_POOL(rank, stacks);
    LOCAL_ARRAY(Sums, lanes, LANES / 2);
    LOCAL_ARRAY(Totals, totals, 1);
    LOCAL_ARRAY(Ties, ties, 1);
    Watcher watcher = {{0}, {0}, stacks, local_id() * (u32)sizeof(rank), selection, kept, capacity, ties, selection->multiplier};
    UNROLL for (u32 place = 0; place < TARGETS; place++) {
        watcher.ends[place] = key_of_rank((rank)selection->ends[place]);
    }
    if (!task.merges && watcher.multiplier != 0) {
        load_ties(ties, selection);
    }
    for (u64 block = group_id(); block < task.blocks; block += group_count()) {
        clear_local((LOCAL u32 *)totals, sizeof(Totals) / 4);
        clear_local(ties->counts, TIE_SLOTS);
        group_barrier();
        sum_block(task, block, input + input_offset, spans, partials, results, lanes, &watcher);
        if (!task.merges) {
            empty_together(&watcher, totals);
        }
    }
}
