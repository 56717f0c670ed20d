// The extrema of some values and where they first occur, in the form of `Sums`. Side 0 is the least.

#define NO_INDEX (~(u64)0)

typedef struct {
    u64 bits[2];
    u64 index[2];
    u64 padding;  // an odd number of words keeps neighbouring lanes in different banks
} Sums;

// The least score wins. All NaNs tie, so that the first stands for them.
FUNCTION rank score_of(rank bits, u32 side) {
    const rank position = rank_of(bits), score = side == 0 ? position : LAST_RANK - position;
    return !IS_FLOAT ? score : NAN_WINS ? (is_nan(position) ? 0 : score + 1) : min(score, (rank)(LAST_RANK + 1));
}

FUNCTION Sums no_values(void) {
    const Sums none = {{0, 0}, {NO_INDEX, NO_INDEX}, 0};
    return none;
}

FUNCTION Partial packed(Sums own) {
    const Partial stored_form = {0, own.bits[0], own.bits[1], {own.index[0], own.index[1], 0, 0, 0, 0}};
    return stored_form;
}

FUNCTION Sums unpacked(Partial own) {
    const Sums sums = {{own.low, own.high}, {own.sums[0], own.sums[1]}, 0};
    return sums;
}

FUNCTION Sums merged(Sums a, Sums b) {
    UNROLL for (u32 side = 0; side < 2; side++) {
        const rank held = score_of((rank)a.bits[side], side), offered = score_of((rank)b.bits[side], side);
        const bool is_better = offered < held || (offered == held && b.index[side] < a.index[side]);
        if (a.index[side] == NO_INDEX || (b.index[side] != NO_INDEX && is_better)) {
            a.bits[side] = b.bits[side];
            a.index[side] = b.index[side];
        }
    }
    return a;
}

#ifdef INNER
FUNCTION Sums sum_lane(Block block, u32 lane, u32 len, Watcher *watcher) {
    rank best[2] = {0, 0}, scores[2] = {NO_RANK, NO_RANK};
    u32 steps[2] = {0, 0};
    for (u32 first = lane, done = 0; first < len; first += DEPTH << block.lane_bits, done += DEPTH) {
        rank bits[DEPTH];
        load_lane(bits, block, first, len, 0);
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const bool is_value = step <= values_after(block, first, len);
            UNROLL for (u32 side = 0; side < 2; side++) {
                const rank score = score_of(bits[step], side);
                const bool is_better = (is_value && score < scores[side]) || (step == 0 && done == 0);
                scores[side] = is_better ? score : scores[side];
                best[side] = is_better ? bits[step] : best[side];
                steps[side] = is_better ? done + step : steps[side];
            }
        }
    }
    const u64 start = block.start + lane;
    const Sums own = {{best[0], best[1]}, {start + (steps[0] << block.lane_bits), start + (steps[1] << block.lane_bits)}, 0};
    return own;
}
#endif

#define FINISH(partial, line)                                                        \
    const Sums total = unpacked(partial);                                            \
    const bool is_skipped = !NAN_WINS && is_nan(rank_of((rank)total.bits[0]));       \
    minima[minima_offset + line] = (stored)total.bits[0];                            \
    maxima[maxima_offset + line] = (stored)total.bits[1];                            \
    min_indices[min_indices_offset + line] = is_skipped ? NO_INDEX : total.index[0]; \
    max_indices[max_indices_offset + line] = is_skipped ? NO_INDEX : total.index[1];
