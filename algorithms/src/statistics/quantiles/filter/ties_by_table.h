// Looks up each 16-bit value's class, and counts the classes. That is sooner than a hash and the comparisons.
//
// The values with one upper byte are a page. The table starts with each page's class, or else says which of the arrays
// after it has the class of each of its values. A class is the offset in bytes of its count.

#define PAGES 256
// After the ties there is a count for each set of brackets that a value can be below, and then the same for those kept.
#define FIRST_OUTSIDE TIE_SLOTS
#define FIRST_INSIDE (FIRST_OUTSIDE + (1 << BRACKETS))
#define FIRST_MIXED (4 * COUNTS)

FUNCTION u32 class_of(const Watcher *watcher, rank position) {
    const u32 slot = tie_slot(position, watcher->multiplier);
    if (watcher->ties[slot] == position) {
        return 4 * slot;
    }
    u32 below = 0;
    bool is_inside = false;
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        below |= (u32)(position < watcher->low[bracket]) << bracket;
        is_inside |= position - watcher->low[bracket] <= watcher->width[bracket];
    }
    return 4 * ((is_inside ? FIRST_INSIDE : FIRST_OUTSIDE) + below);
}

// Whether a page has an end of a bracket, or the start of the NaNs. With both zeros, that is at most TARGETS + 3 pages.
FUNCTION bool is_mixed(const Watcher *watcher, u32 page) {
    const rank first = rank_of(page << 8), last = rank_of(page << 8 | 255), least = min(first, last);
    bool has_end = is_nan(first) != is_nan(last);
    UNROLL for (u32 place = 0; place < TARGETS; place++) {
        has_end |= watcher->low[place / 2] + place % 2 * watcher->width[place / 2] - least <= 255;
    }
    return has_end;
}

FUNCTION void prepare_for_ties(Watcher *watcher) {
    // Until the first block, the counts list the mixed pages, after how many there are.
    LOCAL u32 *mixed = watcher->counts;
    clear_local(mixed, 1);
    group_barrier();
    for (u32 page = local_id(); page < PAGES; page += GROUP_SIZE) {
        u32 entry = class_of(watcher, rank_of(page << 8));
        if (is_mixed(watcher, page)) {
            const u32 number = local_atomic_add(mixed, 1);
            mixed[1 + number] = page;
            entry = FIRST_MIXED + number;
        }
        watcher->table[page] = (u8)entry;
    }
    group_barrier();
    for (u32 place = local_id(); place < *mixed << 8; place += GROUP_SIZE) {
        watcher->table[PAGES + place] = (u8)class_of(watcher, rank_of(mixed[1 + (place >> 8)] << 8 | place % 256));
    }
    group_barrier();
}

FUNCTION void complete_below(Watcher *watcher) {
    for (u32 slot = local_id(); slot < COUNTS; slot += GROUP_SIZE) {
        const u32 count = watcher->counts[slot];
        UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
            if (count != 0 && (slot < TIE_SLOTS ? watcher->ties[slot] < watcher->low[bracket] : slot >> bracket & 1)) {
                watcher->below[bracket] += (f32)count;
            }
        }
    }
}

FUNCTION bool count_tie_or_compare(Watcher *watcher, rank bits, rank position, bool is_new) {
    u32 entry = is_new ? watcher->table[bits >> 8] : 4 * FIRST_OUTSIDE;
    if (entry >= FIRST_MIXED) {
        entry = watcher->table[(entry << 8 | bits % 256) + PAGES - (FIRST_MIXED << 8)];
    }
    local_atomic_add((LOCAL u32 *)((LOCAL u8 *)watcher->counts + entry), 1);
    return entry >= 4 * FIRST_INSIDE;
}
