// Looks up each 16-bit value's class, and counts the classes. That is sooner than a hash and the comparisons.
//
// The values with one upper byte are a page. The table starts with each page's entry, or else says which of the arrays
// after it has the entry of each of its values. An entry is the offset in bytes of its class's count.

#define PAGES 256
// Those with a bracket's end, the negative zero or the start of the NaNs.
#define MOST_MIXED (TARGETS + 3)
#define FIRST_INSIDE (TIE_SLOTS / 2)
#define FIRST_MIXED (PAGES - MOST_MIXED)

typedef struct {
    u8 table[PAGES * (1 + MOST_MIXED)];
    u32 counts[TIE_SLOTS];
} Ties;

// Each end and each gap between ends is a class. They rise with the values, but those inside a bracket come last.
FUNCTION u32 class_of(GLOBAL const u64 *ends, rank position) {
    u32 number = 0;
    bool is_inside = false;
    UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
        const rank low = (rank)ends[2 * bracket], high = (rank)ends[2 * bracket + 1];
        number += (low < position) + (low <= position) + (high < position) + (high <= position);
        is_inside |= low < position && position < high;
    }
    return number + (is_inside ? FIRST_INSIDE : 0);
}

FUNCTION bool is_mixed(GLOBAL const u64 *ends, u32 page) {
    const rank first = rank_of(page << 8), last = rank_of(page << 8 | 255);
    bool has_end = is_nan(first) != is_nan(last);
    UNROLL for (u32 place = 0; place < TARGETS; place++) {
        has_end |= (rank)ends[place] - min(first, last) <= 255;
    }
    return has_end;
}

// The whole group must call it.
FUNCTION void prepare_ties(LOCAL Ties *ties, GLOBAL const Selection *selection) {
    // Until the first block, the counts list the mixed pages, after how many there are.
    LOCAL u32 *mixed = ties->counts;
    clear_local(mixed, 1);
    group_barrier();
    for (u32 page = local_id(); page < PAGES; page += GROUP_SIZE) {
        u32 entry = 4 * class_of(selection->ends, rank_of(page << 8));
        if (is_mixed(selection->ends, page)) {
            const u32 number = local_atomic_add(mixed, 1);
            mixed[1 + number] = page;
            entry = FIRST_MIXED + number;
        }
        ties->table[page] = (u8)entry;
    }
    group_barrier();
    for (u32 place = local_id(); place < *mixed << 8; place += GROUP_SIZE) {
        ties->table[PAGES + place] = (u8)(4 * class_of(selection->ends, rank_of(mixed[1 + (place >> 8)] << 8 | place % 256)));
    }
    group_barrier();
}

FUNCTION u32 offset_of_count(LOCAL const Ties *ties, rank bits, u32 multiplier) {
    u32 entry = ties->table[bits >> 8];
    if (entry >= FIRST_MIXED) {
        entry = ties->table[(entry << 8 | bits % 256) + PAGES - (FIRST_MIXED << 8)];
    }
    return entry;
}

FUNCTION bool holds_end(LOCAL const Ties *ties, u32 slot, GLOBAL const u64 *ends, u32 place) {
    return slot == class_of(ends, (rank)ends[place]);
}

// Whether a slot counts values that are below a bracket, and are not kept.
FUNCTION bool holds_below(u32 slot, GLOBAL const u64 *ends, u32 bracket) {
    return slot < FIRST_INSIDE && slot <= class_of(ends, (rank)ends[2 * bracket]) % FIRST_INSIDE;
}
