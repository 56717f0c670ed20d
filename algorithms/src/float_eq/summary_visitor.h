// Counts the pairs that differ, and finds the first and the furthest apart.

#define NO_INDEX (~(u64)0)

typedef struct {
    Pairs pairs;
    u32 mismatches;
    u32 nans;
    rank worst; // the greatest distance plus 1, so that 0 means no pair yet
    u64 worst_index;
    u64 first_mismatch;
} Visitor;

FUNCTION void tally(Visitor *visitor, rank left, rank right, u64 index) {
    const Verdict verdict = judge(visitor->pairs, left, right);
    if (!verdict.equal && visitor->mismatches++ == 0) {
        visitor->first_mismatch = index;
    }
    visitor->nans += verdict.nan;
    if (!verdict.nan && verdict.distance >= visitor->worst) {
        visitor->worst = verdict.distance + 1;
        visitor->worst_index = index;
    }
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_pairs(visitor->pairs, index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        tally(visitor, lane_of(packet.left, lane), lane_of(packet.right, lane), index + lane);
    }
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    tally(visitor, visitor->pairs.left[index], visitor->pairs.right[index], index);
}

typedef struct {
    u64 mismatches;
    u64 nans;
    u64 worst;
    u64 worst_index;
    u64 first_mismatch;
} Partial;

FUNCTION Partial combine(Partial a, Partial b) {
    a.mismatches += b.mismatches;
    a.nans += b.nans;
    a.first_mismatch = min(a.first_mismatch, b.first_mismatch);
    if (b.worst > a.worst || (b.worst == a.worst && b.worst_index < a.worst_index)) {
        a.worst = b.worst;
        a.worst_index = b.worst_index;
    }
    return a;
}
