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
