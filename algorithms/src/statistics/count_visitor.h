typedef struct {
    GLOBAL const stored *input;
    LOCAL u32 *bins;
    Digit digit;
    rank known[TARGETS];
} Visitor;

typedef u32x4 Packet;

FUNCTION void count_value(Visitor *visitor, rank bits) {
    const rank position = rank_of(bits);
    const rank leading = position >> visitor->digit.below;
#if FIRST_DIGIT
    if (!is_nan(position)) {
        local_atomic_add(visitor->bins + (u32)leading, 1);
    }
#else
    // A NaN may match, but sorts after every target. Targets that agree share the first's bins.
    const rank known = leading >> visitor->digit.bits;
    const u32 target = known == visitor->known[0] ? 0 : known == visitor->known[1] ? 1 : 2;
    if (target < 2 || known == visitor->known[2]) {
        local_atomic_add(visitor->bins + target * BINS + ((u32)leading & ((1u << visitor->digit.bits) - 1)), 1);
    }
#endif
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
