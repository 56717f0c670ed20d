// The moments, and in the same read the count of each value near a quantile.

#define NOT_WANTED 255

typedef struct {
    u8 entries[PAGES];
    u8 turns[PAGES];
    u8 fine[FINE_PAGES];
    u32 fine_count;
    u32 below[BRACKETS];
} Pages;

// Gives a page the entry that it has unless it becomes fine, and the turn in which it may.
FUNCTION void place_page(LOCAL Pages *pages, u32 page, GLOBAL const u64 *ends) {
    const rank first = rank_of(page << 8), last = rank_of(page << 8 | 255), least = min(first, last), greatest = max(first, last);
    u32 starts_below = 0, turn = NOT_WANTED;
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        const rank low = (rank)ends[2 * bracket], high = (rank)ends[2 * bracket + 1];
        starts_below += low < least;
        if (low <= greatest && least <= high) {
            // An end may be most of the values, and inside a bracket a zero may be many.
            const bool is_crowded = least <= low || high <= greatest || page % 128 == 0;
            turn = min(turn, is_crowded ? 0 : 1 + min(least - low, high - greatest) / 256);
        }
    }
    pages->entries[page] = (u8)((turn == NOT_WANTED ? COARSE : SPARSE) + starts_below);
    pages->turns[page] = (u8)(is_nan(first) != is_nan(last) ? 0 : turn);
}

// The whole group must call it.
FUNCTION void plan_pages(LOCAL Pages *pages, GLOBAL const u64 *ends, u32 turns) {
    for (u32 page = local_id(); page < PAGES; page += GROUP_SIZE) {
        place_page(pages, page, ends);
    }
    for (u32 turn = 0; turn < turns; turn++) {
        for (u32 page = local_id(); page < PAGES; page += GROUP_SIZE) {
            const u32 number = pages->turns[page] == turn ? local_atomic_add(&pages->fine_count, 1) : FINE_PAGES;
            if (number < FINE_PAGES) {
                pages->fine[number] = (u8)page;
                pages->entries[page] = (u8)(1 + number);
            }
        }
        group_barrier();
    }
}

// The whole group must call it.
FUNCTION void send_counts(const Watcher *watcher, LOCAL Pages *pages, GLOBAL Selection *selection) {
    u32 below[BRACKETS] = {0};
    rank lows[BRACKETS];
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        lows[bracket] = (rank)selection->ends[2 * bracket];
    }
    for (u32 place = local_id(); place < min(pages->fine_count, (u32)FINE_PAGES) << 8; place += GROUP_SIZE) {
        const u32 bits = (u32)pages->fine[place >> 8] << 8 | place % 256, count = watcher->counts[256 + place];
        UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
            below[bracket] += rank_of(bits) < lows[bracket] ? count : 0;
        }
        if (count != 0) {
            global_atomic_add(watcher->tallies + bits, count);
        }
    }
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        local_atomic_add(pages->below + bracket, below[bracket]);
    }
    group_barrier();
    for (u32 bracket = local_id(); bracket < BRACKETS; bracket += GROUP_SIZE) {
        u32 total = pages->below[bracket];
        for (u32 starts_below = 0; starts_below <= bracket; starts_below++) {
            total += watcher->counts[COARSE + starts_below] + watcher->counts[SPARSE + starts_below];
        }
        add_to_counter(selection->below + bracket, total);
    }
}

KERNEL void moments_and_tally(PARAMETERS) {
    LOCAL_POOL(u32, counts);
    LOCAL_ARRAY(Sums, lanes, LANES / 2);
    LOCAL_ARRAY(Pages, pages, 1);
    LOCAL_ARRAY(u32, next, 1);
    Watcher watcher = {pages->entries, counts, tallies + tallies_offset};
    // A launch that merges counts nothing. It still meets every barrier, since PoCL 3.1 crashes on a branch round them.
    clear_local(counts, task.merges ? 256 : POOL_BYTES / 4);
    clear_local((LOCAL u32 *)pages, sizeof(Pages) / 4);
    group_barrier();
    plan_pages(pages, selection->ends, task.merges ? 0 : FINE_PAGES / 2);
    for (u64 block = group_id(); block < task.blocks; block = *next) {
        sum_block(task, block, input + input_offset, spans, partials, results, lanes, &watcher);
        // A compute unit favours some of its groups, so with equal shares it would end half empty.
        if (local_id() == 0) {
            *next = group_count() + (task.merges ? (u32)block : global_atomic_add(&selection->claimed, 1));
        }
        group_barrier();
    }
    send_counts(&watcher, pages, selection);
}
