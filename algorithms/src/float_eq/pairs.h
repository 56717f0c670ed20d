// What every comparison shares: two inputs of COMPONENTS numbers an element, and the verdict on one pair.

typedef struct {
    GLOBAL const stored *left;
    GLOBAL const stored *right;
    rank ulps;
    bool equal_nan;
} Pairs;

typedef struct {
    u32x4 left;
    u32x4 right;
} Packet;

typedef struct {
    rank distance; // meaningless if `nan`
    bool nan;
    bool equal;
} Verdict;

// From the kernel's parameters.
#define PAIRS \
    {left + left_offset * COMPONENTS, right + right_offset * COMPONENTS, (rank)min(terms.ulps, (u64)NO_RANK), terms.equal_nan != 0}

FUNCTION Packet load_pairs(Pairs pairs, u64 index) {
    Packet packet = {load_wide(pairs.left + index * COMPONENTS), load_wide(pairs.right + index * COMPONENTS)};
    return packet;
}

// Adds one component to the verdict on an element.
FUNCTION Verdict judge(Verdict verdict, Pairs pairs, rank left, rank right) {
    const rank low = min(rank_of(left), rank_of(right)), high = max(rank_of(left), rank_of(right));
    verdict.distance = max(verdict.distance, high - low);
    verdict.nan |= is_nan(high);
    verdict.equal &= is_nan(high) ? pairs.equal_nan & is_nan(low) : high - low <= pairs.ulps;
    return verdict;
}

FUNCTION Verdict judge_lane(Pairs pairs, Packet packet, u32 lane) {
    Verdict verdict = {0, false, true};
    UNROLL for (u32 part = 0; part < COMPONENTS; part++) {
        const u32 number = lane * COMPONENTS + part;
        verdict = judge(verdict, pairs, lane_of(packet.left, number), lane_of(packet.right, number));
    }
    return verdict;
}

FUNCTION Verdict judge_element(Pairs pairs, u64 index) {
    Verdict verdict = {0, false, true};
    UNROLL for (u32 part = 0; part < COMPONENTS; part++) {
        verdict = judge(verdict, pairs, pairs.left[index * COMPONENTS + part], pairs.right[index * COMPONENTS + part]);
    }
    return verdict;
}
