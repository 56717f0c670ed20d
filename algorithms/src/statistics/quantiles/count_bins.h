// Counts the values in each of some ranges of ranks, by bins of equal width, or else gathers them.

#define NO_BIN BINS

typedef struct {
    GLOBAL const stored *input;
    LOCAL u32 *bins;
    GLOBAL Counter *lists;
    rank low[TARGETS];
    rank width[TARGETS];
    u32 shift[TARGETS];
    // Bit 0 is for the first window, and so on. Those that are read together do not overlap.
    u32 windows;
    u32 bins_each;
    bool gathers;
} Visitor;

typedef u32x4 Packet;

FUNCTION Visitor visitor_for(LOCAL const Search *search, GLOBAL const stored *input, LOCAL u32 *bins, GLOBAL Counter *lists) {
    Visitor visitor = {input, bins, lists, {0}, {0}, {0}, 0, search->bins_each, GATHERS && search->gathers};
    UNROLL for (u32 window = 0; window < TARGETS; window++) {
        visitor.low[window] = (rank)search->windows[window].low;
        visitor.width[window] = (rank)search->windows[window].width;
        visitor.shift[window] = search->shifts[window];
    }
    return visitor;
}

// `otherwise`, unless the rank is in this window.
FUNCTION u32 bin_in(const Visitor *visitor, u32 window, rank position, u32 otherwise) {
    const rank offset = position - visitor->low[window];
    return offset <= visitor->width[window] ? window * visitor->bins_each + (u32)(offset >> visitor->shift[window]) : otherwise;
}

FUNCTION void count_in(Visitor *visitor, u32 bin, rank position) {
    if (bin != NO_BIN && visitor->gathers) {
        // A window's first bin counts its list, and the next ones hold it.
        GLOBAL Counter *list = visitor->lists + (bin & (0 - visitor->bins_each));
        const Counter halves = {(u32)position, (u32)((u64)position >> 32)};
        list[1 + global_atomic_add(&list->low, 1) % MOST_GATHERED] = halves;
    } else if (bin != NO_BIN) {
        local_atomic_add(visitor->bins + bin, 1);
    }
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_wide(visitor->input + index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    rank positions[LANES];
    u32 bins[LANES], least = NO_BIN;
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        positions[lane] = rank_of(lane_of(packet, lane));
        bins[lane] = NO_BIN;
    }
    UNROLL for (u32 window = 0; window < TARGETS; window++) {
        if (visitor->windows >> window & 1) {
            UNROLL for (u32 lane = 0; lane < LANES; lane++) {
                bins[lane] = bin_in(visitor, window, positions[lane], bins[lane]);
            }
        }
    }
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        least = min(least, bins[lane]);
    }
    // After the first read, nearly every packet lies outside the windows.
    if (least != NO_BIN) {
        UNROLL for (u32 lane = 0; lane < LANES; lane++) {
            count_in(visitor, bins[lane], positions[lane]);
        }
    }
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    const rank position = rank_of(visitor->input[index]);
    u32 bin = NO_BIN;
    UNROLL for (u32 window = 0; window < TARGETS; window++) {
        bin = visitor->windows >> window & 1 ? bin_in(visitor, window, position, bin) : bin;
    }
    count_in(visitor, bin, position);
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
