// Minimum and maximum with their indices. Both are a search for the least key.
//
// Keeping an index for every element would cost more than the loads do. So a thread notes only
// the packet that holds its best key, and finds the element in it afterwards.

#define NO_INDEX (~(u64)0)

typedef struct {
    rank key;
    u64 index;
} Best;

typedef struct {
    GLOBAL const stored *input;
    Best low;
    Best high;
} Visitor;

typedef u32x4 Packet;

FUNCTION rank key_of(rank bits, bool descending) {
    const rank position = rank_of(bits);
    // A NaN is above LAST_RANK in either direction.
    const rank key = descending ? LAST_RANK - position : position;
#if NAN_WINS
    return is_nan(position) ? 0 : key + 1;
#else
    return key;
#endif
}

// The first offer is always taken, because an integer can have the key NO_RANK.
FUNCTION void offer(Best *best, rank key, u64 index) {
    if (key < best->key || (!IS_FLOAT && best->index == NO_INDEX)) {
        best->key = key;
        best->index = index;
    }
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_wide(visitor->input + index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    rank low = NO_RANK, high = NO_RANK;
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        low = min(low, key_of(lane_of(packet, lane), false));
        high = min(high, key_of(lane_of(packet, lane), true));
    }
    offer(&visitor->low, low, index);
    offer(&visitor->high, high, index);
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    const rank bits = visitor->input[index];
    offer(&visitor->low, key_of(bits, false), index);
    offer(&visitor->high, key_of(bits, true), index);
}

typedef struct {
    u64 key;
    u64 index;
    u64 bits;
} Found;

typedef struct {
    Found low;
    Found high;
} Partial;

FUNCTION Found better(Found a, Found b) {
    return b.key < a.key || (b.key == a.key && b.index < a.index) ? b : a;
}

FUNCTION Partial combine(Partial a, Partial b) {
    a.low = better(a.low, b.low);
    a.high = better(a.high, b.high);
    return a;
}
