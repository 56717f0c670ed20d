// Counts each value of a narrow type. A group counts those in one of PARTS parts of the type's range.
//
// Where there is room, each lane has a copy of the bins in a bank of its own.

#define BINS ((1 << 8 * ELEMENT_BYTES) / PARTS)

typedef struct {
    GLOBAL const stored *input;
    LOCAL u32 *bins;
    u32 first;
} Visitor;

typedef u32x4 Packet;

FUNCTION void count_value(Visitor *visitor, rank bits) {
    const u32 bin = rank_of(bits) - visitor->first;
    // Other parts' values go to spare bins, which takes less time than a branch.
    local_atomic_add(visitor->bins + (PARTS == 1 ? bin : min(bin, BINS + local_id() % SPARE_BINS)) * COPIES, 1);
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_wide(visitor->input + index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        count_value(visitor, lane_of(packet, lane));
    }
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    count_value(visitor, visitor->input[index]);
}
