// Counts the values in each of some ranges of ranks, by bins of equal width.

typedef struct {
    u64 low[WINDOWS];
    u64 width[WINDOWS]; // the highest rank less the lowest
    u32 shift[WINDOWS];
    u32 count;
    u32 bins_each;
} Windows;

typedef struct {
    GLOBAL const stored *input;
    LOCAL u32 *bins;
    Windows windows;
} Visitor;

typedef u32x4 Packet;

FUNCTION void count_in_window(Visitor *visitor, u32 window, rank bits) {
    const rank offset = rank_of(bits) - (rank)visitor->windows.low[window];
    if (offset <= (rank)visitor->windows.width[window]) {
        local_atomic_add(visitor->bins + window * visitor->windows.bins_each + (u32)(offset >> visitor->windows.shift[window]), 1);
    }
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_wide(visitor->input + index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    UNROLL for (u32 window = 0; window < WINDOWS; window++) {
        if (window < visitor->windows.count) {
            UNROLL for (u32 lane = 0; lane < LANES; lane++) {
                count_in_window(visitor, window, lane_of(packet, lane));
            }
        }
    }
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    UNROLL for (u32 window = 0; window < WINDOWS; window++) {
        if (window < visitor->windows.count) {
            count_in_window(visitor, window, visitor->input[index]);
        }
    }
}
