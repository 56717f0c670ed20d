// Counts the pairs by distance, and finds the first mismatches and the worst errors.
//
// Every packet of finite numbers takes one short path, whatever its errors. It notes only which packet has the
// greatest distance and absolute error, and `compare.h` finds the pair afterwards.

// A float's distance is recorded plus 1, so that 0 means that every pair so far had a NaN.
#define RECORD_BIAS (STEP_MANTISSA_BITS > 0)
#define KEPT_RUNS (MEASURES ? LISTED : 1)
#define NO_UNROLL _Pragma("unroll 1")

typedef struct {
    Pairs pairs;
    LOCAL u32 *counts;
    u32 mismatches;
    u64 runs[KEPT_RUNS]; // the latest first
    steps furthest;
    u64 furthest_index;
#if MEASURES
    measure_word absolute; // as a key
    u64 absolute_index;
    measure relative;
    u64 relative_index;
#endif
} Visitor;

FUNCTION void count_pairs(Visitor *visitor, u32 counter, u32 pairs) {
    local_atomic_add((LOCAL u32 *)((LOCAL u8 *)visitor->counts + counter * (4 * COPIES)), pairs);
}

// The counter of a distance. For halves it is the one that is quickest to find, and `bin_in` says whose it is.
FUNCTION u32 counter_of(steps distance) {
    if (STEP_BYTES == 2) {
        return leading_zeros_u32((u32)distance - 1);
    }
    return distance == 0 ? 0 : STEP_BYTES == 4 ? 33 - leading_zeros_u32((u32)distance - 1) : 65 - leading_zeros_u64(distance - 1);
}

FUNCTION u32 bin_in(u32 counter) {
    return STEP_BYTES == 2 && counter > 0 && counter < 32 ? 32 - counter : counter;
}

FUNCTION void record_distance(Visitor *visitor, steps distance, u64 index) {
    visitor->furthest_index = distance + RECORD_BIAS > visitor->furthest ? index : visitor->furthest_index;
    visitor->furthest = max(visitor->furthest, (steps)(distance + RECORD_BIAS));
}

// `lanes` has a bit for each pair from `index` on that is one.
FUNCTION void record_mismatches(Visitor *visitor, u32 lanes, u64 index) {
    if (lanes != 0 && visitor->mismatches < KEPT_RUNS) {
        UNROLL for (u32 back = 1; back < KEPT_RUNS; back++) {
            visitor->runs[KEPT_RUNS - back] = visitor->runs[KEPT_RUNS - back - 1];
        }
        visitor->runs[0] = index << RUN_LANES | lanes;
    }
    visitor->mismatches += count_ones_u32(lanes);
}

#if MEASURES
FUNCTION void record_absolute(Visitor *visitor, measure_word key, u64 index) {
    visitor->absolute_index = key > visitor->absolute ? index : visitor->absolute_index;
    visitor->absolute = max(visitor->absolute, key);
}

FUNCTION void record_relative(Visitor *visitor, Gap gap, u64 index) {
    if (challenge(gap, visitor->relative) >= MEASURE_SIGN) {
        const measure relative = relative_error(gap);
        visitor->relative_index = relative > visitor->relative ? index : visitor->relative_index;
        visitor->relative = relative > visitor->relative ? relative : visitor->relative;
    }
}

// Raises each lane's record to the wave's, so that far fewer pairs challenge it. A lane's later pairs come after
// the holder's, so a tie would lose anyway.
FUNCTION void share_relative(Visitor *visitor) {
    const measure_word own = measure_bits(visitor->relative), best = ~(measure_word)wave_min(~own, sizeof(measure));
    visitor->relative_index = best > own ? NO_INDEX : visitor->relative_index;
    visitor->relative = measure_from_bits(best);
}
#endif

// All but the histogram, for any pair. Returns whether it is a mismatch.
FUNCTION bool tally_pair(Visitor *visitor, Packet pair, u64 index) {
    const Terms terms = visitor->pairs.terms;
    const Verdict verdict = judge(terms, pair, 0);
    bool is_equal = verdict.equal;
#if MEASURES
    const Gap gap = gap_of(pair, 0, verdict.distance);
    if (!BY_ULPS) {
        is_equal = gap.is_finite ? !is_beyond(terms, gap) : verdict.nan ? terms.equal_nan && gap.are_both_nan : gap.is_same;
    }
    if (gap.is_finite) {
        record_absolute(visitor, key_of(gap.error), index);
        record_relative(visitor, gap, index);
    } else if (!is_equal) {
        count_pairs(visitor, verdict.nan ? NAN_MISMATCHES : INFINITY_MISMATCHES, 1);
    }
#endif
    if (verdict.nan) {
        // It was counted before it was known to have no distance.
        count_pairs(visitor, counter_of(verdict.distance), ~0u);
    } else {
        record_distance(visitor, verdict.distance, index);
    }
    return !is_equal;
}

FUNCTION void visit_element(Visitor *visitor, u64 index) {
    const Packet packet = load_pairs(visitor->pairs, index, 1);
    count_pairs(visitor, counter_of(judge(visitor->pairs.terms, packet, 0).distance), 1);
    record_mismatches(visitor, tally_pair(visitor, packet, index), index);
}

FUNCTION Packet load_packet(Visitor *visitor, u64 index) {
    return load_pairs(visitor->pairs, index, LANES);
}

FUNCTION void visit_packet(Visitor *visitor, Packet packet, u64 index) {
    const Terms terms = visitor->pairs.terms;
    steps furthest = 0;
    f32 unequal = 0; // a mask of lanes, as a float to spare the busier integer unit
    bool is_unusual = false;
#if MEASURES
    measure_word greatest = 0, challenges = 0;
#endif
    UNROLL for (u32 lane = 0; lane < LANES; lane++) {
        const Verdict verdict = judge(terms, packet, lane);
        bool is_unequal = verdict.distance > limit_of(terms);
        count_pairs(visitor, counter_of(verdict.distance), 1);
        furthest = max(furthest, verdict.distance);
#if MEASURES
        const Gap gap = gap_of(packet, lane, verdict.distance);
        greatest = max(greatest, key_of(gap.error));
        challenges |= challenge(gap, visitor->relative);
        is_unequal = BY_ULPS ? is_unequal : is_beyond(terms, gap);
        is_unusual = greatest >= MEASURE_INFINITY << 1;
#else
        is_unusual |= verdict.nan;
#endif
        if (is_unequal) {
            unequal += (f32)(1 << lane);
        }
    }

    u32 lanes = (u32)unequal;
    if (is_unusual) {
        lanes = 0;
        // The rare paths load each pair again. As small loops they leave registers and cache to the short one.
        NO_UNROLL for (u32 lane = 0; lane < LANES; lane++) {
            lanes |= (u32)tally_pair(visitor, load_pairs(visitor->pairs, index + lane, 1), index + lane) << lane;
        }
    } else {
        record_distance(visitor, furthest, index);
#if MEASURES
        record_absolute(visitor, greatest, index);
#endif
    }
#if MEASURES
    if (wave_any_bit((u32)(challenges >> (8 * sizeof(measure) - 32)), 31)) {
        NO_UNROLL for (u32 lane = 0; lane < (is_unusual ? 0 : LANES); lane++) {
            const Packet pair = load_pairs(visitor->pairs, index + lane, 1);
            record_relative(visitor, gap_of(pair, 0, judge(terms, pair, 0).distance), index + lane);
        }
        share_relative(visitor);
    }
#endif
    record_mismatches(visitor, lanes, index);
}
