// Exact sums of ranks and of their squares, lowest word first.

typedef struct {
    u64 count;
    u64 low;
    u64 high;
    u64 sum[2];
    u64 squares[3];
    u64 padding; // an odd number of words keeps neighbouring lanes in different banks
} Sums;

FUNCTION Partial packed(Sums own) {
    const Partial stored_form = {own.count, own.low, own.high, {own.sum[0], own.sum[1], own.squares[0], own.squares[1], own.squares[2], 0}};
    return stored_form;
}

FUNCTION Sums unpacked(Partial own) {
    const Sums sums = {own.count, own.low, own.high, {own.sums[0], own.sums[1]}, {own.sums[2], own.sums[3], own.sums[4]}, 0};
    return sums;
}

FUNCTION Sums no_values(void) {
    const Sums none = {0, ~(u64)0, 0, {0, 0}, {0, 0, 0}, 0};
    return none;
}

// Returns the carry.
FUNCTION u64 add_word(u64 *word, u64 term) {
    *word += term;
    return *word < term;
}

FUNCTION Sums merged(Sums a, Sums b) {
    a.count += b.count;
    a.low = min(a.low, b.low);
    a.high = max(a.high, b.high);
    a.sum[1] += b.sum[1] + add_word(&a.sum[0], b.sum[0]);
    a.squares[2] += add_word(&a.squares[1], add_word(&a.squares[0], b.squares[0]));
    a.squares[2] += b.squares[2] + add_word(&a.squares[1], b.squares[1]);
    return a;
}

FUNCTION Sums sum_lane(Block block, u32 lane, u32 len, Watcher *watcher) {
    Sums own = no_values();
    rank low = NO_RANK, high = 0;
    u32 narrow_sum = 0; // a lane is too short to overflow it
    for (u32 first = lane; first < len; first += DEPTH << block.lane_bits) {
        make_room(watcher, DEPTH);
        rank bits[DEPTH];
        // The padding has rank 0, which changes nothing but the minimum.
        load_lane(bits, block, first, len, IS_SIGNED ? SIGN_BIT : 0);
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            const rank position = rank_of(bits[step]);
            const bool is_value = step <= (len - 1 - first) >> block.lane_bits;
            watch(watcher, bits[step], position, is_value);
            low = is_value ? min(low, position) : low;
            high = max(high, position);
#if ELEMENT_BYTES == 8
            own.sum[1] += add_word(&own.sum[0], position);
            // The upper half of a square is never all ones, so the carry fits it.
            const u64 upper = mul_high_u64(position, position) + add_word(&own.squares[0], position * position);
            own.squares[2] += add_word(&own.squares[1], upper);
#elif ELEMENT_BYTES == 4
            own.sum[0] += position;
            own.squares[1] += add_word(&own.squares[0], (u64)position * position);
#else
            narrow_sum += position;
            own.squares[0] += (u64)position * position;
#endif
        }
    }
    own.sum[0] += narrow_sum;
    own.count = (len + (1u << block.lane_bits) - 1 - lane) >> block.lane_bits;
    own.low = own.count == 0 ? own.low : low;
    own.high = high;
    return own;
}
