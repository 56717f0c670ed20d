// What the mask and the summary share: two inputs, and the verdict on one pair.

typedef struct {
    u64 left_offset;
    u64 right_offset;
    u64 ulps;
    u64 equal_nan;
} Terms;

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

FUNCTION Pairs open_pairs(GLOBAL const stored *left, GLOBAL const stored *right, Terms terms) {
    Pairs pairs = {left + terms.left_offset, right + terms.right_offset, (rank)min(terms.ulps, (u64)NO_RANK),
                   terms.equal_nan != 0};
    return pairs;
}

FUNCTION Packet load_pairs(Pairs pairs, u64 index) {
    Packet packet = {load_wide(pairs.left + index), load_wide(pairs.right + index)};
    return packet;
}

FUNCTION Verdict judge(Pairs pairs, rank left, rank right) {
    const rank low = min(rank_of(left), rank_of(right)), high = max(rank_of(left), rank_of(right));
    Verdict verdict;
    verdict.distance = high - low;
    verdict.nan = is_nan(high);
    verdict.equal = verdict.nan ? pairs.equal_nan & is_nan(low) : verdict.distance <= pairs.ulps;
    return verdict;
}
