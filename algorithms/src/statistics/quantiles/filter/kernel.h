// The moments, and in the same read the values near each quantile.

typedef struct {
    u32 below[BRACKETS];
    u32 stacked;
    u32 sent;
    u32 first;
} Totals;

// A short last block has padding, so its values are watched here instead, and each block takes a share.
FUNCTION void watch_remainder(Watcher *watcher, GLOBAL const stored *input, Task task, u64 block) {
    const u64 start = task.len - task.len % BLOCK;
    for (u64 index = start + block * GROUP_SIZE + local_id(); index < task.len; index += task.blocks * GROUP_SIZE) {
        const rank bits[DEPTH] = {input[index]};
        const key keys[DEPTH] = {key_of(bits[0])};
        watch(watcher, bits, keys, 1, watcher->multiplier != 0);
        make_room(watcher);
    }
}

// Sends on the counts of the ties, and takes over any of values below the brackets.
FUNCTION void send_ties(Watcher *watcher) {
    GLOBAL Selection *selection = watcher->selection;
    for (u32 job = local_id(); job < TIE_SLOTS * TARGETS; job += GROUP_SIZE) {
        const u32 slot = job % TIE_SLOTS, place = job / TIE_SLOTS, count = watcher->ties->counts[slot];
        if (holds_end(watcher->ties, slot, selection->ends, place)) {
            add_to_counter(selection->tied + place, count);
        }
        UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
            watcher->below[bracket] += place == bracket && holds_below(slot, selection->ends, place) ? (f32)count : 0.0f;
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
        send_ties(watcher);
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
    Watcher watcher = {{0}, {0}, stacks, local_id() * (u32)sizeof(rank), selection, kept, capacity, ties, selection->multiplier, false};
    UNROLL for (u32 place = 0; place < TARGETS; place++) {
        watcher.ends[place] = key_of_rank((rank)selection->ends[place]);
    }
    if (!task.merges && watcher.multiplier != 0) {
        prepare_ties(ties, selection);
    }
    for (u64 block = group_id(); block < task.blocks; block += group_count()) {
        clear_local((LOCAL u32 *)totals, sizeof(Totals) / 4);
        clear_local(ties->counts, TIE_SLOTS);
        group_barrier();
        watcher.is_block_whole = block < task.len / BLOCK;
        sum_block(task, block, input + input_offset, spans, partials, results, lanes, &watcher);
        if (!task.merges) {
            watch_remainder(&watcher, input + input_offset, task, block);
            empty_together(&watcher, totals);
        }
    }
}
