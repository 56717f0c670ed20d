// Counts the values in each of some ranges of ranks, by bins of equal width.

typedef struct {
    GLOBAL const stored *input;
    LOCAL u32 *bins;
    rank low[TARGETS];
    rank width[TARGETS];
    u32 shift[TARGETS];
    u32 count;
    u32 bins_each;
} Visitor;

typedef u32x4 Packet;

FUNCTION Visitor visitor_for(LOCAL const Search *search, GLOBAL const stored *input, LOCAL u32 *bins) {
    Visitor visitor = {input, bins, {0}, {0}, {0}, search->window_count, search->bins_each};
    UNROLL for (u32 window = 0; window < TARGETS; window++) {
        visitor.low[window] = (rank)search->windows[window].low;
        visitor.width[window] = (rank)search->windows[window].width;
        visitor.shift[window] = search->shifts[window];
    }
    return visitor;
}

FUNCTION void count_in_window(Visitor *visitor, u32 window, rank bits) {
    const rank offset = rank_of(bits) - visitor->low[window];
    if (offset <= visitor->width[window]) {
        local_atomic_add(visitor->bins + window * visitor->bins_each + (u32)(offset >> visitor->shift[window]), 1);
    }
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_wide(visitor->input + index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    UNROLL for (u32 window = 0; window < TARGETS; window++) {
        if (window < visitor->count) {
            UNROLL for (u32 lane = 0; lane < LANES; lane++) {
                count_in_window(visitor, window, lane_of(packet, lane));
            }
        }
    }
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    UNROLL for (u32 window = 0; window < TARGETS; window++) {
        if (window < visitor->count) {
            count_in_window(visitor, window, visitor->input[index]);
        }
    }
}

// Adds a group's counts to all the groups'. Four additions are on their way before the first's carry is looked at.
FUNCTION void add_bins(LOCAL const u32 *own, GLOBAL Counter *all) {
    for (u32 first = local_id(); first < BINS / 4; first += GROUP_SIZE) {
        u32 before[4];
        UNROLL for (u32 step = 0; step < 4; step++) {
            const u32 bin = first + step * (BINS / 4);
            before[step] = own[bin] == 0 ? 0 : global_atomic_add(&all[bin].low, own[bin]);
        }
        UNROLL for (u32 step = 0; step < 4; step++) {
            const u32 bin = first + step * (BINS / 4);
            if (before[step] > ~own[bin]) {
                global_atomic_add(&all[bin].high, 1);
            }
        }
    }
}
