// Counts the pairs by distance, and finds the first that differs and the furthest apart.

#define NO_INDEX (~(u64)0)
// Most pairs fall in a few bins, so neighbouring threads count in copies of their own.
#define COPIES 32

typedef struct {
    Pairs pairs;
    LOCAL u32 *bins;
    u32 mismatches;
    rank worst; // the greatest distance plus 1, so that 0 means no pair yet
    u64 worst_index;
    u64 first_mismatch;
} Visitor;

FUNCTION rank severity_of(Verdict verdict) {
    return verdict.nan ? 0 : verdict.distance + 1;
}

FUNCTION void count_pair(Visitor *visitor, Verdict verdict) {
#if ELEMENT_BYTES == 8
    const u32 bin = verdict.distance == 0 ? 0 : 65 - leading_zeros_u64(verdict.distance - 1);
#else
    const u32 bin = verdict.distance == 0 ? 0 : 33 - leading_zeros_u32(verdict.distance - 1);
#endif
    if (!verdict.nan) {
        local_atomic_add(visitor->bins + bin * COPIES, 1);
    }
    visitor->mismatches += !verdict.equal;
}

FUNCTION void locate_pair(Visitor *visitor, Verdict verdict, u64 index) {
    if (!verdict.equal) {
        visitor->first_mismatch = min(visitor->first_mismatch, index);
    }
    if (severity_of(verdict) > visitor->worst) {
        visitor->worst = severity_of(verdict);
        visitor->worst_index = index;
    }
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_pairs(visitor->pairs, index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    const u32 earlier_mismatches = visitor->mismatches;
    rank worst = 0;
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        const Verdict verdict = judge_lane(visitor->pairs, packet, lane);
        count_pair(visitor, verdict);
        worst = max(worst, severity_of(verdict));
    }
    // Indices seldom change, and cost too much to follow for every pair.
    if (worst > visitor->worst || (earlier_mismatches == 0 && visitor->mismatches != 0)) {
        UNROLL for (u32 lane = 0; lane < LANES; lane++) {
            locate_pair(visitor, judge_lane(visitor->pairs, packet, lane), index + lane);
        }
    }
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    const Verdict verdict = judge_element(visitor->pairs, index);
    count_pair(visitor, verdict);
    locate_pair(visitor, verdict, index);
}
