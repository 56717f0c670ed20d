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

FUNCTION u32 bin_of(rank distance) {
#if ELEMENT_BYTES == 8
    return distance == 0 ? 0 : 65 - leading_zeros_u64(distance - 1);
#else
    return distance == 0 ? 0 : 33 - leading_zeros_u32(distance - 1);
#endif
}

FUNCTION void tally(Visitor *visitor, Verdict verdict, u64 index) {
    if (!verdict.equal && visitor->mismatches++ == 0) {
        visitor->first_mismatch = index;
    }
    if (!verdict.nan) {
        local_atomic_add(visitor->bins + bin_of(verdict.distance) * COPIES, 1);
        if (verdict.distance >= visitor->worst) {
            visitor->worst = verdict.distance + 1;
            visitor->worst_index = index;
        }
    }
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_pairs(visitor->pairs, index);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    Verdict verdicts[LANES];
    rank furthest = 0;
    bool nan = false;
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        verdicts[lane] = judge_lane(visitor->pairs, packet, lane);
        furthest = max(furthest, verdicts[lane].distance);
        nan |= verdicts[lane].nan;
    }
    // Few packets have a NaN, a new worst or the first mismatch, and the others need far less.
    if (nan || furthest >= visitor->worst || (visitor->mismatches == 0 && furthest > visitor->pairs.ulps)) {
        UNROLL for (u32 lane = 0; lane < LANES; lane++) {
            tally(visitor, verdicts[lane], index + lane);
        }
    } else {
        UNROLL for (u32 lane = 0; lane < LANES; lane++) {
            local_atomic_add(visitor->bins + bin_of(verdicts[lane].distance) * COPIES, 1);
            visitor->mismatches += verdicts[lane].distance > visitor->pairs.ulps;
        }
    }
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    tally(visitor, judge_element(visitor->pairs, index), index);
}
